// Models that hear, speak, draw or score. Their names are in https://www.npmjs.com/package/openai

const FAMILIES = [/^(?:tts(?:-|$)|gpt-.*-tts)/, /^(?:chat)?gpt-image-/];
const NOT_FOR_CHAT = /whisper|transcribe|\btts\b|orpheus|gpt-image|dall-e|moderation|rerank/i;

/** Models of one family have the same voices, or give their images in the same form. */
export function areOfOneFamily(a: string, b: string): boolean {
  return a === b || FAMILIES.some((family) => family.test(a) && family.test(b));
}

export function isMediaModel(name: string): boolean {
  return NOT_FOR_CHAT.test(name);
}
