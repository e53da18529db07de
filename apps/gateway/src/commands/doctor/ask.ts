import type { Model } from '#config';
import type { Answer, ModelRequest } from '#core';
import { AnswerBuilder, type ProviderCall } from '#protocol';
import { providerFault, timedOut, type Failure, type Providers } from '#providers';

const CONNECT_MS = 10_000;
const ANSWER_MS = 60_000;

export type Result =
  { readonly answer: Answer; readonly ms: number } | { readonly failure: Failure };

/** One request to one key of one model, as the gateway would make it, but with no retry and no fallback. */
export async function ask(
  providers: Providers,
  model: Model,
  key: number,
  request: ModelRequest,
): Promise<Result> {
  const refused: string[] = [];
  for (;;) {
    const call = providers.prepare(request, {}, model, refused);
    if ('unsupported' in call) {
      return {
        failure: {
          result: 'unsupported',
          cause: `it lacks ${call.unsupported}`,
          retry: 'never',
          blame: false,
        },
      };
    }
    const result = await send(providers, model, key, call, request.stream);
    const setting = 'failure' in result ? result.failure.refusedSetting : undefined;
    if (setting === undefined || refused.includes(setting)) return result;
    refused.push(setting);
  }
}

function send(
  providers: Providers,
  model: Model,
  key: number,
  call: ProviderCall,
  stream: boolean,
): Promise<Result> {
  const { promise, resolve } = Promise.withResolvers<Result>();
  const [builder, startedAt] = [new AnswerBuilder(), performance.now()];
  const answered = (answer: Answer) => resolve({ answer, ms: performance.now() - startedAt });
  const ignore = () => undefined;
  const running = providers.send(
    model,
    call,
    { stream, connectMs: CONNECT_MS, key },
    {
      onQuotaLow: ignore,
      onLife: ignore,
      onBytes: ignore,
      onFrames(frames) {
        for (const event of frames.flatMap(({ events }) => events)) builder.add(event);
      },
      onStreamEnd() {
        if (builder.finished) answered(builder.build());
        else resolve({ failure: providerFault('the stream ended with no finish reason') });
      },
      onAnswer: answered,
      onFailure: (failure) => resolve({ failure }),
    },
  );
  const timer = setTimeout(
    () => resolve({ failure: timedOut('no answer within a minute') }),
    ANSWER_MS,
  );
  return promise.finally(() => {
    clearTimeout(timer);
    running.cancel();
  });
}
