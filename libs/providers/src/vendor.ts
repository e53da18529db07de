// The contract for a folder in vendors/. Nothing outside that folder knows its vendor by name.
import type { Model, Provider, VendorRules } from '#config';
import type { ModelRequest } from '#core';
import type { Endpoint, ProviderCall, ProviderDialect, Quirks } from '#protocol';

/** With names in lower case. */
export type Headers = Readonly<Record<string, string>>;

/** A provider's error, from a response or from inside a stream. */
export interface ProviderError {
  readonly status: number;
  readonly type: string;
  readonly code: string;
  readonly detailCode: string;
  readonly message: string;
  readonly param: string;
  /** The quota that was passed, where the provider names it. */
  readonly quota?: { readonly id: string; readonly value: number };
  /** A rough count of the tokens that the call sent. */
  readonly sentTokens: number;
}

export type ErrorKind =
  | 'bad_key'
  | 'no_credit'
  | 'account_disabled'
  | 'no_such_model'
  | 'forbidden'
  | 'not_found'
  | 'rate_limit'
  | 'feature_rate_limit'
  | 'daily_limit'
  /** This request is more than a limit or the account's credit allows, and a smaller one would pass. */
  | 'over_limit_alone'
  | 'overload'
  | 'queue_full'
  | 'conflict'
  | 'server_error'
  | 'context_length'
  | 'content_filter'
  | 'lacks_feature'
  /** The model wrote a call or JSON that the provider would not pass on. */
  | 'bad_output'
  | 'tools_need_responses'
  | 'foreign_state'
  /** The provider's code says that the caller must change the request. */
  | 'request_at_fault'
  /** Any other refusal. */
  | 'bad_request';

/** The names of a provider's headers that tell how much of one quota is left. */
export interface QuotaHeaders {
  readonly limit: string;
  readonly remaining: string;
  readonly reset: string;
}

export interface Destination {
  readonly endpoint: Endpoint;
  readonly model: Model;
  readonly stream: boolean;
}

/** A call as it is about to leave, but for its authorization. */
export interface OutgoingCall {
  readonly url: string;
  readonly headers: Headers;
  readonly body: ProviderCall['body'];
}

/** How to reach one provider. It is made once for each config, so it may keep a token. */
export interface Account {
  /** Undefined where it has no such endpoint. It is asked once for each destination. */
  url(destination: Destination): string | undefined;
  /** Sent with every call. A static key goes here, and then costs a call nothing. */
  readonly headers: Headers;
  /**
   * More headers for one call: a token, or a signature of its bytes. If it rejects, or outlasts the
   * connect timeout, the request moves on and the breaker counts nothing.
   */
  authorize?(call: OutgoingCall): Promise<Headers>;
  /** The names of its models, by the vendor's own SDK. Only `doctor` asks. */
  listModels?(): Promise<string[]>;
}

/** How `seawall dev` uses a vendor when it is given no config. */
export interface Starter {
  /** Its place in the route. */
  readonly position: number;
  /** The environment variable that turns it on, and the provider's key that this fills. */
  readonly variable: string;
  readonly setting: 'apiKey' | 'baseUrl';
  /** The provider's other keys. */
  readonly settings?: Readonly<Record<string, string>>;
  /** It is left out of the simulated route that runs when no variable is set. */
  readonly isNeverSimulated?: boolean;
  readonly modelId: string;
  readonly model: { readonly name: string; readonly notice?: string };
  /** A glob for the model names that its own clients send unasked. Their route begins with this vendor. */
  readonly clientModels?: string;
  /** Lines for a shell that point those clients at the gateway. */
  clientSetUp?(url: string, key: string): readonly string[];
}

export interface Vendor<Settings = unknown> extends VendorRules<Settings> {
  connect(provider: Provider<Settings>): Account;
  /** `refused` is what the model has refused of requests like this one. */
  dialectFor(model: Model, request: ModelRequest, refused: ReadonlySet<string>): ProviderDialect;
  /**
   * Patterns that can rest a model must be anchored, since a 400 may quote the caller's own text,
   * and no caller may take a model away from the others.
   */
  classify(error: ProviderError): ErrorKind;
  readonly quirks?: Quirks;
  /** It copies the API of the generic vendor, which may then stand for it. */
  readonly isCompatible?: boolean;
  /** Its own names for its models, by which it is known at an address that is not its own. */
  readonly modelNames?: RegExp;
  /** With a `baseUrl`, it stands for whichever vendor the host or the model's name points to. */
  readonly isGeneric?: boolean;
  /** The header that names an error's type, where its body does not. */
  readonly errorTypeHeader?: string;
  readonly quotas?: readonly QuotaHeaders[];
  /** Headers that hold a list, to which a caller's entries are added. */
  readonly listHeaders?: readonly string[];
  readonly starter?: Starter;
}
