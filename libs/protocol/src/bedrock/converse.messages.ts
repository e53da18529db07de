// A conversation as Converse's messages. The types are in https://www.npmjs.com/package/@aws-sdk/client-bedrock-runtime
import { isBlank, joinTexts, type InputPart, type Message, type OutputPart } from '#core';
import { argumentsObject } from '../json/tool-arguments.js';
import type { CallDraft } from '../provider/call-draft.js';
import { CallIds } from '../provider/call-ids.js';
import { imageTypeOf, PDF, resultText } from '../provider/content.js';
import { EARLIER_REASONING } from '../provider/refusable.js';
import { unsupported } from '../provider/unsupported.js';

export const DIALECT = 'converse';

interface Turn {
  readonly role: 'user' | 'assistant';
  readonly content: object[];
}

/** Its rules on turns are those that https://github.com/pydantic/pydantic-ai keeps to. */
export class ConversationEncoder {
  private readonly ids = new CallIds(/^[\w-]{1,64}$/, true);
  private documents = 0;

  /** `hasTools`: the call has a `toolConfig`, without which Converse takes no tool blocks. */
  constructor(
    private readonly call: CallDraft,
    private readonly hasTools: boolean,
  ) {}

  turns(messages: readonly Message[]): Turn[] {
    const turns: Turn[] = [];
    let followsResult = false;
    for (const message of messages) {
      const content = this.blocksOf(message);
      if (content.length === 0) continue;
      const role = message.role === 'assistant' ? 'assistant' : 'user';
      if (turns.length === 0 && role === 'assistant') turns.push(saying('user', '.'));
      if (followsResult && message.role === 'user' && this.call.model.traits.needsResultsAlone) {
        turns.push(saying('assistant', 'I have the results.'));
      }
      followsResult = message.role === 'tool';
      const last = turns.at(-1);
      if (last?.role === role) for (const block of content) last.content.push(block);
      else turns.push({ role, content });
    }
    if (turns.length === 0) throw unsupported('an empty prompt');
    return turns;
  }

  inputBlocks(parts: readonly InputPart[]): object[] {
    return parts.flatMap((part): object[] => {
      if (part.type === 'text') return isBlank(part.text) ? [] : [{ text: part.text }];
      if (part.source.type === 'url') throw unsupported('files by URL');
      const { mediaType, data: bytes } = part.source;
      if (part.type === 'document') {
        if (mediaType !== PDF) throw unsupported('documents other than PDF and text');
        // Its name must be plain and unique, and it must come with some text.
        const document = { format: 'pdf', name: `Document ${++this.documents}`, source: { bytes } };
        return [{ text: part.name ?? document.name }, { document }];
      }
      const format = imageTypeOf(mediaType, bytes).slice('image/'.length);
      return [{ image: { format, source: { bytes } } }];
    });
  }

  private blocksOf(message: Message): object[] {
    if (message.role === 'assistant') {
      return message.parts.flatMap((part) => this.outputBlocks(part));
    }
    if (message.role !== 'tool') return this.inputBlocks(message.parts);
    // Not every model takes `status`, so the text says that the call failed.
    const text = resultText(message);
    const files = this.inputBlocks(message.parts.filter(({ type }) => type !== 'text'));
    if (!this.hasTools) return [{ text: joinTexts(['The tool gave: ', text]) }, ...files];
    const content =
      isBlank(text) && files.length > 0
        ? files
        : [{ text: isBlank(text) ? '(empty)' : text }, ...files];
    return [{ toolResult: { toolUseId: this.ids.ofResult(message.callId), content } }];
  }

  private outputBlocks(part: OutputPart): object[] {
    if (part.type === 'tool_call') {
      const { id, name, arguments: json } = part;
      if (!this.hasTools) return [{ text: `I called the tool ${name} with ${json || '{}'}.` }];
      return [{ toolUse: { toolUseId: this.ids.ofCall(id), name, input: argumentsObject(json) } }];
    }
    if (part.type !== 'reasoning') return isBlank(part.text) ? [] : [{ text: part.text }];
    const { text, signature } = part;
    if (signature?.dialect !== DIALECT || this.call.refused.has(EARLIER_REASONING)) return [];
    const reasoningContent = signature.redacted
      ? { redactedContent: signature.data }
      : { reasoningText: { text, signature: signature.data } };
    return [{ reasoningContent }];
  }
}

function saying(role: Turn['role'], text: string): Turn {
  return { role, content: [{ text }] };
}
