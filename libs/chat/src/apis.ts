import * as codecs from '#protocol';
import { apiOf, type Api } from './http/api.js';
import { simpleApi } from './simple-api/simple.api.js';

export const chatApi = apiOf('chat', codecs.chatCodec);
export const messagesApi = apiOf('messages', codecs.messagesCodec);
export const generateApi = apiOf('generate_content', codecs.generateCodec);

/** Every path that calls a model. The first that a URL begins with gives the form of its errors. */
export const API_BY_PATH: ReadonlyMap<string, Api> = new Map([
  ['/v1/chat/completions', chatApi],
  ['/v1/responses/compact', apiOf('compaction', codecs.compactionCodec)],
  ['/v1/responses', apiOf('responses', codecs.responsesCodec)],
  ['/v1/messages/count_tokens', apiOf('count_tokens', codecs.countTokensCodec)],
  ['/v1/messages', messagesApi],
  ['/v1beta/models/ROUTE:generateContent', generateApi],
  [
    '/v1beta/models/ROUTE:streamGenerateContent',
    apiOf(generateApi.name, codecs.streamGenerateCodec),
  ],
  ['/v1beta/models/ROUTE:countTokens', apiOf('count_tokens', codecs.countContentCodec)],
  ['/v1/embeddings', apiOf('embeddings', codecs.embeddingsCodec)],
  ['/v1/audio/speech', apiOf('speech', codecs.speechCodec)],
  [
    '/v1/audio/transcriptions',
    { ...apiOf('transcription', codecs.transcriptionCodec), takesForms: true },
  ],
  ['/v1/images/generations', apiOf('images', codecs.imagesCodec)],
  ['/v1/images/edits', { ...apiOf('image_edits', codecs.imageEditsCodec), takesForms: true }],
  ['/v1/moderations', apiOf('moderation', codecs.moderationCodec)],
  ['/v1/rerank', apiOf('rerank', codecs.rerankCodec)],
  ['/v1/completions', apiOf('completions', codecs.completionsCodec)],
  ['/api/chat', simpleApi],
]);

/** The router takes a single colon for the start of a parameter. */
export function routerPathOf(path: string): string {
  return path.replace(':', '::');
}
