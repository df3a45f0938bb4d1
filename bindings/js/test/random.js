/** The same seed gives the same choices. */
export class Random {
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed, 0x9e3779b1);
  }

  /** A whole number from 0 up to the limit. */
  below(limit) {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    const mixed = Math.imul(this.#state ^ (this.#state >>> 15), 0x2c1b3c6d) >>> 0;
    return Math.floor((mixed / 2 ** 32) * limit);
  }

  oneIn(count) {
    return this.below(count) === 0;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  /** A string or an array in pieces, none longer than `most`. */
  split(whole, most) {
    const pieces = [];
    for (let at = 0; at < whole.length; at += pieces.at(-1).length) {
      pieces.push(whole.slice(at, at + 1 + this.below(most)));
    }
    return pieces;
  }
}
