import { Module } from '@nestjs/common';
import { KeyRests } from './key-rests.js';
import { Providers } from './providers.js';
import { Transport } from './transport/transport.js';

@Module({ providers: [KeyRests, Transport, Providers], exports: [Providers] })
export class ProvidersModule {}
