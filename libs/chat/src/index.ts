export { ChatModule } from './chat.module.js';
export { GatewayErrorFilter } from './http/gateway-error.filter.js';
export { rewriteUrl } from './http/other-paths.js';
