import { free, freeIfWhole } from '#core';

/** A declared length is only a claim, so room is made for no more than this many times what has come. */
const MOST_TRUST = 16;

/** Gathers a body in memory of its own, which can therefore be freed. */
export class BodyBuffer {
  length = 0;
  private room = Buffer.alloc(0);

  constructor(private readonly declaredLength: number | undefined) {}

  get bytes(): Buffer {
    return this.room.subarray(0, this.length);
  }

  /** Takes the chunk over. */
  add(chunk: Buffer): void {
    const length = this.length + chunk.length;
    if (length > this.room.length) this.grow(length);
    this.room.set(chunk, this.length);
    this.length = length;
    freeIfWhole(chunk);
  }

  private grow(needed: number): void {
    const { declaredLength, bytes } = this;
    const size = declaredLength ? Math.min(declaredLength, needed * MOST_TRUST) : needed * 2;
    this.room = Buffer.allocUnsafeSlow(size);
    this.room.set(bytes);
    free(bytes);
  }
}
