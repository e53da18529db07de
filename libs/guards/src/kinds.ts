// How each kind is found: a pattern proposes, and where the kind has a checksum or a registry, a library decides.
// Every repetition is bounded, so the time is linear in the text.
import { isValidPhoneNumber } from 'libphonenumber-js/min';
import creditCard from 'validator/lib/isCreditCard.js';
import iban from 'validator/lib/isIBAN.js';
import type { GuardedKind } from '#config';

export interface Finder {
  /** What is found runs to the match's end, from the start of its group `secret` if it has one. */
  readonly pattern: RegExp;
  /** How much of the candidate's start is the real thing. 0 for none of it. */
  readonly lengthOf?: (candidate: string) => number;
}

/** Where a word may start. In text that is still escaped, as a tool's JSON is, that is also after \n. */
const START = String.raw`(?:(?<![A-Za-z\d_])(?!(?<=\\)[nrt])|(?<=\\[nrt]))`;
const finder = (source: string, lengthOf?: Finder['lengthOf'], flags = ''): Finder => ({
  pattern: new RegExp(source, `gd${flags}`),
  lengthOf,
});
const wholeIf = (test: (candidate: string) => boolean) => (candidate: string) =>
  test(candidate) ? candidate.length : 0;

/** A number in groups may run on into another, as a card's does into its expiry date. */
const longestStart = (test: (start: string) => boolean) => (candidate: string) => {
  const ends = [...candidate.matchAll(/[ .-]|$/g)].map(({ index }) => index);
  return ends.findLast((end) => test(candidate.slice(0, end))) ?? 0;
};

/* eslint-disable seawall/vendor-names -- these are the prefixes that their issuers give to keys */
const KEY_SHAPES = [
  String.raw`(?:sk|xai|pplx|nvapi|glpat|pypi|sw)-[\w-]{20,300}`,
  String.raw`(?:gsk|hf|r8|gh[pousr]|github_pat|npm|dop_v1|shp(?:at|ca|ss)|whsec|[sr]k_(?:live|test))_\w{20,300}`,
  String.raw`xox[abeprs]-[\w-]{10,200}|SG\.[\w-]{16,40}\.[\w-]{16,80}`,
  String.raw`(?:AKIA|ASIA)[A-Z\d]{16}\b|ABSK[\w+/=]{40,400}|AIza[\w-]{35}|ya29\.[\w.-]{30,2000}`,
  String.raw`eyJ[\w-]{10,500}\.eyJ[\w-]{10,6000}\.[\w-]{20,1000}`,
].join('|');
/* eslint-enable seawall/vendor-names */

/** Words, names of variables and placeholders have few changes between digits, capitals and small letters. */
function looksRandom(text: string): boolean {
  const changes = text.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z]{2})/g)?.length ?? 0;
  return changes >= 2 || (/[A-Za-z\d]{32}/.test(text) && new Set(text).size > 12);
}

export const FINDERS: Record<GuardedKind, readonly Finder[]> = {
  api_key: [
    finder(
      `${START}(?:${KEY_SHAPES})`,
      wholeIf((key) => key.startsWith('A') || looksRandom(key)),
    ),
    // A key with no prefix is known by what it is called.
    finder(
      String.raw`(?:api[_-]?key|secret(?:[_-]?access)?(?:[_-]?key)?|token|password|bearer)[\\"']{0,2}(?: {0,3}[:=] {0,3}| )[\\"']{0,2}(?<secret>[\w+/=-]{20,300})`,
      wholeIf(looksRandom),
      'i',
    ),
  ],
  private_key: [
    // The end is optional, since a key that is cut short is still a secret.
    finder(
      String.raw`-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\s\\nr"',+]{1,40}(?:[A-Z][\w-]{1,20}: [^\n\\]{1,80})){0,4}(?:[\w+/=\s\\"',]{60,7000}-----END [A-Z\d ]{1,40}-----|(?:(?:\s|\\[nr]){1,20}[A-Za-z\d+/=]{40,7000}){1,200})`,
    ),
  ],
  card: [
    finder(
      String.raw`${START}(?<!\d[.,])(?:\d{13,19}|\d{4}(?:[ -]\d{3,6}){2,4})(?![\dA-Za-z_]|\.\d)`,
      longestStart((digits) => creditCard.default(digits)),
    ),
  ],
  // It looks for the @ first, which most texts lack. A file such as logo@2x.png is no address.
  email: [
    finder(
      String.raw`@(?<=(?<secret>${START}[\w.%+\xc0-\u024f-]{1,64})@)(?:[A-Za-z\d-]{1,63}\.){1,6}(?!png|jpe?g|svg|webp|[jt]s\b)[A-Za-z]{2,24}\b`,
    ),
  ],
  phone: [
    finder(
      String.raw`${START}\+[1-9](?:[ .-]?\(?\d\)?){7,17}`,
      longestStart((number) => isValidPhoneNumber(number)),
    ),
    // Without a country code, only the North American way of writing one tells it from any other number.
    finder(
      String.raw`${START}(?<!\d[.-])(?:1[ .-])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])\d{3}[.-]\d{4}(?!\w|[.-]\d)`,
    ),
  ],
  iban: [
    finder(
      String.raw`${START}[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b`,
      longestStart((account) => iban.default(account)),
    ),
  ],
  // These ranges are never issued: https://www.ssa.gov/employer/randomization.html
  ssn: [
    finder(
      String.raw`${START}(?<!\d-)(?!000|666|9)\d{3}(?<gap>[ -])(?!00)\d\d\k<gap>(?!0000)\d{4}(?!\w|-\d)`,
    ),
  ],
};
