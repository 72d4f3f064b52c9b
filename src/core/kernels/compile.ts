/** Null where the host lacks or forbids WebAssembly, or a feature that the binary uses. */
export function compileWasm(base64: string): WebAssembly.Module | null {
  const text = atob(base64);
  const binary = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) binary[index] = text.charCodeAt(index);
  try {
    return new WebAssembly.Module(binary);
  } catch {
    return null;
  }
}
