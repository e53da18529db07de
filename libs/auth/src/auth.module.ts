import { Module } from '@nestjs/common';
import { Authenticator } from './authenticator.service.js';
import { LoginThrottle } from './login-throttle.service.js';

@Module({ providers: [Authenticator, LoginThrottle], exports: [Authenticator] })
export class AuthModule {}
