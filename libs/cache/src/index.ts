export { CacheInterceptor } from './cache.interceptor.js';
export { CacheModule } from './cache.module.js';
