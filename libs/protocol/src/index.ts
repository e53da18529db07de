export { AnswerBuilder, eventsOf } from './answer-builder.js';
export { messagesDialect } from './anthropic/anthropic.call.js';
export { countTokensCodec, messagesCodec } from './anthropic/anthropic.codec.js';
export { isFromMessagesClient, messagesModelList } from './anthropic/anthropic.models.js';
export { converseDialect } from './bedrock/converse.call.js';
export { chatDialect } from './chat/chat.call.js';
export { chatCodec } from './chat/chat.codec.js';
export { chatModelList } from './chat/chat.models.js';
export type * from './codec.js';
export { embeddingsCodec } from './embeddings/embeddings.codec.js';
export { readErrorBody, type ErrorBody } from './error-body.js';
export { geminiDialect } from './gemini/gemini.call.js';
export {
  countContentCodec,
  generateCodec,
  generateModelList,
  generatePathOf,
  isFromGenerateClient,
  streamGenerateCodec,
} from './gemini/gemini.codec.js';
export { isMadeUpId } from './ids.js';
export { parseJsonBody } from './json/json-body.js';
export { asAmount, asObject, isObject } from './json/json-values.js';
export { rewriteTexts, textsIn } from './json/rewrite-texts.js';
export { spliceBody } from './json/json-splice.js';
export { usualPathOf } from './chat/chat.paths.js';
export { ollamaDialect } from './ollama/ollama.call.js';
export { chatOperation } from './operations/chat.operation.js';
export { completionsCodec } from './pass-through/completions.js';
export { isForm, readForm } from './pass-through/form.js';
export { imageEditsCodec, imagesCodec } from './pass-through/images.js';
export { moderationCodec } from './pass-through/moderation.js';
export { rerankCodec } from './pass-through/rerank.js';
export { speechCodec } from './pass-through/speech.js';
export { transcriptionCodec } from './pass-through/transcription.js';
export { prepareCall } from './prepare-call.js';
export type { Quirks } from './provider/quirks.js';
export * from './provider/refusable.js';
export { responsesDialect } from './responses/responses.call.js';
export { compactionCodec, responsesCodec } from './responses/responses.codec.js';
export {
  NO_ISSUER,
  resolveInput,
  sizeOfStored,
  withInput,
  type IssuedItem,
} from './responses/responses.state.js';
export { SSE_COMMENT, sseEvent } from './stream/sse.js';
