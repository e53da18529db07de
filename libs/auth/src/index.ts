export { AuthModule } from './auth.module.js';
export { Authenticator } from './authenticator.service.js';
