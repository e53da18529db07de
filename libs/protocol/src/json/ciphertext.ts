/** OpenAI's are Fernet tokens, which have 100 characters or more. */
const LEAST_LENGTH = 64;
const NOT_ENCODED = /[^\w+/=.-]/;

/** Codex puts a sub-agent's task in `encrypted_content` even where the model wrote it as plain text. */
export function isCiphertext(text: string): boolean {
  return text.length >= LEAST_LENGTH && !NOT_ENCODED.test(text);
}
