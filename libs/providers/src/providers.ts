import { Inject, Injectable } from '@nestjs/common';
import type { Model, Provider } from '#config';
import type { Additions, ModelRequest } from '#core';
import { prepareCall, type ProviderCall, type Unsupported } from '#protocol';
import type { CallListener, RunningCall } from './call.js';
import { KeyRests } from './key-rests.js';
import { ProviderClient } from './provider-client.js';
import { RefusedSettings } from './refused-settings.js';
import { FannedOutCall } from './transport/fanned-out-call.js';
import { Transport } from './transport/transport.js';
import { UpstreamCall } from './transport/upstream-call.js';
import type { Headers } from './vendor.js';
import { vendorOf } from './vendor-list.js';

export interface SendOptions {
  readonly stream: boolean;
  readonly connectMs: number;
  /** What the calls of one conversation have in common. It is asked only where there are several keys. */
  readonly conversation?: () => string | undefined;
  /** The place of the key to use. Unset, one is chosen. */
  readonly key?: number;
}

const NO_QUIRKS = {};

/** Prepares and sends calls to every vendor. */
@Injectable()
export class Providers {
  private readonly clients = new WeakMap<Provider, ProviderClient[]>();
  private readonly refusedSettings = new RefusedSettings();

  constructor(
    private readonly transport: Transport,
    @Inject(KeyRests) private readonly keyRests?: KeyRests,
  ) {}

  /** `refused` are settings to leave out, or spell the other way, beyond those known to be refused. */
  prepare(
    request: ModelRequest,
    additions: Additions,
    model: Model,
    refused: readonly string[],
    isDryRun?: boolean,
  ): ProviderCall | Unsupported {
    const known = this.refusedSettings.of(model, request);
    const refusedSettings = refused.length > 0 ? new Set([...known, ...refused]) : known;
    const client = this.clientOf(model);
    const vendor = vendorOf(model);
    const dialect = vendor.dialectFor(model, request, refusedSettings);
    const { quirks = NO_QUIRKS } = vendor;
    const call = prepareCall(request, additions, {
      model,
      dialect,
      quirks,
      refusedSettings,
      isDryRun,
    });
    if ('unsupported' in call || client.addressOf(model, call.endpoint, request.stream)) {
      return call;
    }
    return { unsupported: request.operation.title };
  }

  /** Whether the model is called in the request's own dialect. */
  passesThrough(request: ModelRequest, model: Model): boolean {
    const refused = this.refusedSettings.of(model, request);
    return vendorOf(model).dialectFor(model, request, refused).name === request.dialect;
  }

  /**
   * For once a call has gone through without them. An error alone proves nothing, since it may only
   * quote a caller's made-up field, and other callers would lose their settings by it.
   */
  noteRefusedSettings(model: Model, request: ModelRequest, settings: readonly string[]): void {
    if (settings.length > 0) this.refusedSettings.add(model, request, settings);
  }

  send(
    model: Model,
    call: ProviderCall,
    options: SendOptions,
    listener: CallListener,
  ): RunningCall {
    const { keyRests } = this;
    const chooses = keyRests && options.key === undefined && model.provider.apiKeys.length > 1;
    const key = chooses ? keyRests.choose(model, options.conversation?.()) : (options.key ?? 0);
    const client = this.clientOf(model, key);
    const heard = chooses ? keyRests.watch(model, key, listener) : listener;
    if (!call.fanOut) return this.dispatch(client, model, call, options, heard);
    const sendOne = (body: string, ofOne: CallListener) =>
      this.dispatch(client, model, { ...call, body }, options, ofOne);
    return new FannedOutCall(call.fanOut, sendOne, heard);
  }

  /** Undefined where its vendor cannot list them. */
  listModels(model: Model): Promise<string[]> | undefined {
    return this.clientOf(model).account.listModels?.();
  }

  private dispatch(
    client: ProviderClient,
    model: Model,
    call: ProviderCall,
    { stream, connectMs }: SendOptions,
    listener: CallListener,
  ): RunningCall {
    const address = client.addressOf(model, call.endpoint, stream);
    if (!address) throw new Error(`The provider has no address for ${call.endpoint}.`);
    const { url, origin, path } = address;
    const dispatcher = this.transport.dispatcherFor(origin, connectMs, model.provider.proxy);
    const upstream = new UpstreamCall(model, call, stream, listener);
    // undici takes any iterable as a body, although its types do not say so.
    const body = call.body as Buffer | string;
    const dispatch = (headers: Headers) =>
      dispatcher.dispatch({ origin, path, method: 'POST', headers, body }, upstream);

    const headers = client.headersFor(call);
    const authorization = client.account.authorize?.({ url, headers, body: call.body });
    if (!authorization) dispatch(headers);
    else {
      upstream.onceAuthorized(authorization, connectMs, (more) =>
        dispatch({ ...headers, ...more }),
      );
    }
    return upstream;
  }

  private clientOf(model: Model, key = 0): ProviderClient {
    const { provider } = model;
    const clients = this.clients.getOrInsertComputed(provider, () => []);
    return (clients[key] ??= new ProviderClient(
      { ...provider, apiKey: provider.apiKeys[key] },
      vendorOf(model),
    ));
  }
}

/** For a command that runs no gateway, and that chooses each call's key itself. */
export function createProviders(): Providers {
  return new Providers(new Transport());
}
