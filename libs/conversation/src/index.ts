export { ConversationInterceptor } from './conversation.interceptor.js';
export { ConversationModule } from './conversation.module.js';
export { checkSessionId, Sessions, type SessionKey, type Transcript } from './memory/sessions.js';
export { renderPrompt } from './prompt.js';
