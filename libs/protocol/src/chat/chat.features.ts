import type { CallDraft } from '../provider/call-draft.js';
import type { Feature } from '../provider/quirks.js';
import { unsupported } from '../provider/unsupported.js';

/** Skips the model where its vendor lacks something that the request needs. */
export function assertFeatures(call: CallDraft): void {
  const lacked = call.quirks.lacks?.find((feature) => needs(call, feature));
  if (lacked) throw unsupported(lacked);
}

function needs({ request, original, format, additions }: CallDraft, feature: Feature): boolean {
  const { messages, tools, nativeFeatures } = request;
  switch (feature) {
    case 'documents':
      return [...(additions.history ?? []), ...messages].some(({ parts }) =>
        parts.some(({ type }) => type === 'document'),
      );
    case 'JSON schemas':
      return format?.type === 'schema';
    case 'a JSON format beside tools':
      return format !== undefined && tools.length > 0;
    case 'custom tools':
      // A translation makes plain functions of them.
      return original !== undefined && tools.some(({ kind }) => kind === 'custom');
    case 'more than 128 tools':
      return tools.filter(({ withheld }) => !withheld).length > 128;
    default:
      return nativeFeatures.includes(feature);
  }
}
