import { Module } from '@nestjs/common';
import { Authenticator } from './authenticator.service.js';
import { LoginThrottle } from './login-throttle.service.js';
import { Registry } from './registry/registry.service.js';

@Module({ providers: [Authenticator, LoginThrottle, Registry], exports: [Authenticator, Registry] })
export class AuthModule {}
