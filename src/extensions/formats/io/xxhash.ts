/** A 64-bit number as two halves, since BigInt arithmetic would take longer than decompressing. */
class Word {
  constructor(
    public high = 0,
    public low = 0,
  ) {}

  set(high: number, low: number): this {
    this.high = high;
    this.low = low;
    return this;
  }

  copy(): Word {
    return new Word(this.high, this.low);
  }

  add({ high, low }: Word): this {
    const carry = (this.low >>> 0) + (low >>> 0) > 0xffffffff ? 1 : 0;
    return this.set((this.high + high + carry) | 0, (this.low + low) | 0);
  }

  multiply({ high, low }: Word): this {
    const lowProduct = Math.imul(this.low, low);
    // The double is off by far less than 2^32, so rounding recovers the exact upper half.
    const carry = Math.round(((this.low >>> 0) * (low >>> 0) - (lowProduct >>> 0)) / 2 ** 32);
    return this.set((carry + Math.imul(this.high, low) + Math.imul(this.low, high)) | 0, lowProduct);
  }

  xor({ high, low }: Word): this {
    return this.set(this.high ^ high, this.low ^ low);
  }

  /** To the left, by 1 to 31 bits. */
  rotate(bits: number): this {
    const { high, low } = this;
    return this.set((high << bits) | (low >>> (32 - bits)), (low << bits) | (high >>> (32 - bits)));
  }
}

const PRIME_1 = new Word(0x9e3779b1 | 0, 0x85ebca87 | 0);
const PRIME_2 = new Word(0xc2b2ae3d | 0, 0x27d4eb4f);
const PRIME_3 = new Word(0x165667b1, 0x9e3779f9 | 0);
const PRIME_4 = new Word(0x85ebca77 | 0, 0xc2b2ae63 | 0);
const PRIME_5 = new Word(0x27d4eb2f, 0x165667c5);
const STRIPE_BYTES = 32;
const LANE_ROTATIONS = [1, 7, 12, 18];

/** Mixes `input`, which it overwrites, into the lane. */
function round(lane: Word, input: Word): Word {
  return lane.add(input.multiply(PRIME_2)).rotate(31).multiply(PRIME_1);
}

/** XXH64 with seed 0, whose lower half is the checksum of a Zstandard frame. */
export class XxHash64 {
  private readonly lanes = [
    PRIME_1.copy().add(PRIME_2),
    PRIME_2.copy(),
    new Word(),
    new Word(-1, -1).multiply(PRIME_1),
  ];
  private rest = new DataView(new ArrayBuffer(0));
  private length = 0;

  update(bytes: Uint8Array): void {
    const joined = new Uint8Array(this.rest.byteLength + bytes.length);
    joined.set(new Uint8Array(this.rest.buffer, this.rest.byteOffset));
    joined.set(bytes, this.rest.byteLength);
    const view = new DataView(joined.buffer);
    const end = joined.length - (joined.length % STRIPE_BYTES);
    const input = new Word();
    for (let i = 0; i < end; i += 8) {
      round(this.lanes[(i >> 3) & 3], input.set(view.getInt32(i + 4, true), view.getInt32(i, true)));
    }
    this.rest = new DataView(joined.buffer, end);
    this.length += bytes.length;
  }

  lowerHalf(): number {
    const { rest, length } = this;
    const hash = length < STRIPE_BYTES ? PRIME_5.copy() : this.mergeLanes();
    hash.add(new Word(Math.floor(length / 2 ** 32), length | 0));
    let i = 0;
    for (; i + 8 <= rest.byteLength; i += 8) {
      const input = new Word(rest.getInt32(i + 4, true), rest.getInt32(i, true));
      hash.xor(round(new Word(), input)).rotate(27).multiply(PRIME_1).add(PRIME_4);
    }
    for (; i + 4 <= rest.byteLength; i += 4) {
      const input = new Word(0, rest.getInt32(i, true));
      hash.xor(input.multiply(PRIME_1)).rotate(23).multiply(PRIME_2).add(PRIME_3);
    }
    for (; i < rest.byteLength; i++) {
      const input = new Word(0, rest.getUint8(i));
      hash.xor(input.multiply(PRIME_5)).rotate(11).multiply(PRIME_1);
    }
    hash.xor(new Word(0, hash.high >>> 1)).multiply(PRIME_2);
    hash.xor(new Word(hash.high >>> 29, (hash.high << 3) | (hash.low >>> 29))).multiply(PRIME_3);
    return (hash.low ^ hash.high) >>> 0;
  }

  private mergeLanes(): Word {
    const hash = new Word();
    for (const [index, lane] of this.lanes.entries()) hash.add(lane.copy().rotate(LANE_ROTATIONS[index]));
    for (const lane of this.lanes) hash.xor(round(new Word(), lane.copy())).multiply(PRIME_1).add(PRIME_4);
    return hash;
  }
}
