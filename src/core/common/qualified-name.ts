/** The name of a table or a view, and of its schema if it has one. */
export interface QualifiedName {
  readonly schema?: string;
  readonly name: string;
}

/** A dot parts the schema from the table even inside quotes, so that `register('a.b')`, `"a.b"` and `a.b` agree. */
export function qualify(text: string): QualifiedName {
  const dot = text.lastIndexOf('.');
  return dot < 0 ? { name: text } : { schema: text.slice(0, dot), name: text.slice(dot + 1) };
}

export function fullName({ schema, name }: QualifiedName): string {
  return schema === undefined ? name : `${schema}.${name}`;
}
