import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { LiveConfig, type Config, type Model, type Provider } from '#config';
import type { Additions, ModelRequest } from '#core';
import { prepareCall, type ProviderCall, type Unsupported } from '#protocol';
import { learnAddresses, type Addresses } from './addresses.js';
import { RefusedSettings } from './refused-settings.js';
import { Transport } from './transport.js';
import { UpstreamCall, type CallListener } from './upstream-call.js';

export interface SendOptions {
  readonly stream: boolean;
  readonly connectMs: number;
}

/** Prepares and sends calls to every type of provider. */
@Injectable()
export class Providers implements OnApplicationBootstrap {
  private readonly addresses = new WeakMap<Provider, Addresses>();
  private readonly refusedSettings = new RefusedSettings();

  constructor(
    private readonly config: LiveConfig,
    private readonly transport: Transport,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    this.config.beforeChange((config) => this.learn(config));
    await this.learn(this.config.current);
  }

  /** `refused` are settings to leave out, or spell the other way, beyond those known to be refused. */
  prepare(
    request: ModelRequest,
    additions: Additions,
    model: Model,
    refused: readonly string[],
  ): ProviderCall | Unsupported {
    const known = this.refusedSettings.of(model, request);
    const refusedSettings = refused.length > 0 ? new Set([...known, ...refused]) : known;
    return prepareCall(request, additions, { model, refusedSettings });
  }

  /**
   * For once a call has gone through without them. An error alone proves nothing, since it may only
   * quote a caller's made-up field, and other callers would lose their settings by it.
   */
  noteRefusedSettings(model: Model, request: ModelRequest, settings: readonly string[]): void {
    if (settings.length > 0) this.refusedSettings.add(model, request, settings);
  }

  send(
    { provider }: Model,
    call: ProviderCall,
    options: SendOptions,
    listener: CallListener,
  ): UpstreamCall {
    const address = this.addresses.get(provider)?.get(call.endpoint);
    if (!address) throw new Error(`The ${provider.type} SDK gave no address for ${call.endpoint}.`);
    const { origin, path } = address;
    const headers = headersFor(call, address.headers);
    // undici takes any iterable as a body, although its types do not say so.
    const body = call.body as Buffer | string;
    const upstream = new UpstreamCall(provider, call, options.stream, listener);
    this.transport
      .dispatcherFor(origin, options.connectMs, provider.proxy)
      .dispatch({ origin, path, method: 'POST', headers, body }, upstream);
    return upstream;
  }

  private async learn(config: Config): Promise<void> {
    for (const { provider } of config.models.values()) {
      if (!this.addresses.has(provider)) {
        this.addresses.set(provider, await learnAddresses(provider));
      }
    }
  }
}

type Headers = Readonly<Record<string, string>>;

function headersFor({ headers: own, body }: ProviderCall, usual: Headers): Headers {
  if (!own && !Array.isArray(body)) return usual;
  const headers = { ...usual, ...own };
  // A caller's beta features add to those that the config turns on.
  const [configured, asked] = [usual['anthropic-beta'], own?.['anthropic-beta']];
  if (configured && asked) headers['anthropic-beta'] = `${configured},${asked}`;
  if (Array.isArray(body)) {
    headers['content-length'] = String(body.reduce((bytes, piece) => bytes + piece.length, 0));
  }
  return headers;
}
