const PIECES_A_JOIN = 32;

/**
 * Text that comes a token at a time. Under `+=` each token would stay an object of its own, some
 * fifteen times its size, and might keep alive the whole network read that it was cut from.
 */
export class GrowingText {
  private readonly recent: string[] = [];

  constructor(private joined = '') {}

  add(piece: string): void {
    if (this.recent.push(piece) === PIECES_A_JOIN) this.toString();
  }

  toString(): string {
    this.joined += this.recent.join('');
    this.recent.length = 0;
    return this.joined;
  }
}
