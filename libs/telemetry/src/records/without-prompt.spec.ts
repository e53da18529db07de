import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { withoutPrompt } from './without-prompt.js';

const bodyWith = (content) =>
  JSON.stringify({
    model: 'gpt-6.2-sol',
    max_tokens: 128000,
    messages: [{ role: 'user', content }],
  });
const scrub = (text, prompt) => withoutPrompt({ text, sentBody: bodyWith(prompt) });

describe("a provider's error text", () => {
  it.each([
    [
      "Invalid value: 'hunter'. Supported values are: 'auto'.",
      'my password is hunter',
      "Invalid value: '[…]'. Supported values are: 'auto'.",
    ],
    [
      'Cannot parse: please fire the head of sales tomorrow (line 1)',
      'Now please fire the head of sales tomorrow',
      'Cannot parse: […] (line 1)',
    ],
    [
      "[input_value='Dear Bob,\\nthe ... ends here', input_type=str]",
      'Dear Bob,\nthe long letter ends here',
      "[input_value='[…]', input_type=str]",
    ],
    [
      'Blocked for ann@example.com and 078-05-1120.',
      'Write to ann@example.com, SSN 078-05-1120',
      'Blocked for […] and […].',
    ],
    ['Failed on: I quit today', 'I quit today', 'Failed on: […]'],
    ['Failed on: CANARY42 somewhere', 'a text with CANARY42 in it', 'Failed on: […] somewhere'],
    ['无法处理：我的密码是天王盖地虎', '请记住我的密码是天王盖地虎。', '无法处理：[…]'],
    ['Bad input: "cut off in the mid', 'cut off in the middle', 'Bad input: "[…]'],
  ])('loses the quote in %s', (text, prompt, expected) => {
    expect(scrub(text, prompt)).toBe(expected);
  });

  it.each([
    "The server had an error while processing your request. It isn't your fault, and we're sorry.",
    "Unsupported parameter: 'max_tokens' is not supported with this model.",
    'max_tokens: 128000 > 64000, which is the maximum for `gpt-6.2-sol`',
  ])('keeps %s, whose words the prompt has too', (text) => {
    expect(
      scrub(
        text,
        "If the server had a fault, log an error; it isn't your request. Set max_tokens.",
      ),
    ).toBe(text);
  });

  it('keeps no 20 characters of a prompt that it quotes, wherever they begin', () => {
    const words = fc.array(fc.stringMatching(/^[a-zé]{1,9}$/), { minLength: 12, maxLength: 40 });
    fc.assert(
      fc.property(words, fc.nat(5), (all, skipped) => {
        const prompt = all.join(' ');
        const quote = all.slice(skipped).join(' ');
        const left = scrub(`Refused: ${quote}`, prompt).slice('Refused: '.length);
        expect(left).toBe(quote.length < 20 ? left : '[…]');
      }),
      { seed: 1 },
    );
  });

  it('is searched in a body of pieces, and withheld where the body cannot be read', () => {
    const body = Buffer.from(bodyWith('堤防の秘密'));
    const sentBody = [body.subarray(0, 90), body.subarray(90)];
    expect(withoutPrompt({ text: 'No: 堤防の秘密', sentBody })).toBe('No: […]');
    expect(withoutPrompt({ text: 'No: anything', sentBody: '{' })).toBe('[…]');
  });
});
