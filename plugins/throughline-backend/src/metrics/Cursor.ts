/** What the end of the PromQL that has been read so far stands in. */
export class Cursor {
  /** The quote of the string that is open, or `#` in a comment. */
  open?: string;
  /** Whether the open string, or one that would open here, follows `=~` or `!~`. */
  isRegExp = false;
  afterBackslash = false;
  #previous = '';

  pass(text: string): void {
    for (const character of text) {
      if (this.open) this.#passInside(character);
      else this.#passOutside(character);
      this.#previous = character;
    }
  }

  #passInside(character: string): void {
    if (this.open === '#') {
      if (character === '\n') this.open = undefined;
    } else if (this.afterBackslash) this.afterBackslash = false;
    else if (character === this.open) {
      this.open = undefined;
      this.isRegExp = false;
    } else this.afterBackslash = character === '\\' && this.open !== '`';
  }

  #passOutside(character: string): void {
    if ('"\'`#'.includes(character)) this.open = character;
    else if (character.trim() !== '')
      this.isRegExp = ['=~', '!~'].includes(this.#previous + character);
  }
}
