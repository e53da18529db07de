import { breaksOff } from '../json/tool-arguments.js';
import { GrowingText } from './growing-text.js';

/** What some servers open a call with, whether or not its arguments follow. */
const PLACEHOLDERS = ['{}', 'null'];

/** The arguments of a reply's newest call, so far. */
export class StreamedArguments {
  private readonly text = new GrowingText();
  private length = 0;

  /** `isTranslated`: a writer will give the call `{}` if it ends up with nothing. */
  constructor(
    readonly index: number,
    private readonly isTranslated = false,
  ) {}

  /** Some servers report a call that the cap cut as a whole one. */
  get isCut(): boolean {
    return breaksOff(this.text.toString());
  }

  /**
   * False for a piece that could not be joined to the rest: a placeholder, or all the arguments again.
   * https://github.com/microsoft/autogen/pull/7549, https://github.com/anomalyco/opencode/pull/17339
   */
  add(json: string): boolean {
    const isSurplus =
      this.length === 0 ? this.isTranslated && PLACEHOLDERS.includes(json) : this.isRepeat(json);
    if (isSurplus) return false;
    this.text.add(json);
    this.length += json.length;
    return true;
  }

  private isRepeat(json: string): boolean {
    if (json.length !== this.length || !json.startsWith('{')) return false;
    return json === this.text.toString() && !breaksOff(json);
  }
}
