import { isText, type InputPart, type OutputPart, type Text, type ToolIdentity } from '#core';
import type { Fields } from '../caller/fields.js';
import type { RequestDraft } from '../caller/request-draft.js';
import { decodeTextOnly } from '../caller/shared-fields.js';
import { isMadeUpId } from '../ids.js';
import { asText, isList } from '../json/json-values.js';
import { customArguments } from '../json/tool-arguments.js';
import { functionNameOf } from '../provider/function-names.js';
import { unwrapSignature } from '../reasoning-signatures.js';
import { AGENT_MESSAGE, decodeAgentPart } from './agent-message.js';
import { LOST_SUMMARY, summaryIn } from './compaction.js';
import { reasoningText } from './responses.output.js';
import { decodeInputPart, decodeOutputPart } from './responses.parts.js';
import { pairResults } from './responses.results.js';
import {
  applyToolUpdate,
  declareTools,
  HOSTED,
  namespaceOf,
  SEARCH_TOOL,
} from './responses.tools.js';

const ROLES = ['user', 'assistant', 'system', 'developer'] as const;
const REMINDER = /^(?:current_time_reminder|reasoning_deadline)$/;
const INPUT = 'a string or a list of at least one item';

export function typeOfItem(type: unknown, hasIdAlone: boolean): string {
  return asText(type) ?? (hasIdAlone ? 'item_reference' : 'message');
}

/** Reads a request's `input` into its draft, and keeps what the items say beside their messages. */
export class InputDecoder {
  readonly referenced: string[] = [];
  /** Those of them that the request cannot do without. */
  readonly needed: string[] = [];
  readonly issued: { id: string; isEncrypted: boolean }[] = [];
  compacts?: true;
  /** These two are from the last `configuration_update` that set them. */
  effort?: string;
  format?: Fields;
  /** One assistant message comes as several items. */
  private assistantParts: OutputPart[] = [];

  constructor(private readonly draft: RequestDraft) {}

  /** `mayBeEmpty`: the prompt is held at the provider. */
  decode(mayBeEmpty: boolean): void {
    const { fields } = this.draft;
    const text = fields.get('input');
    if (isText(text)) {
      this.addUserText(text);
      return;
    }
    const items = mayBeEmpty
      ? fields.optionalObjects('input')
      : fields.nonEmptyObjects('input', INPUT);
    const remarks = remarksBeforeCalls(items);
    for (const item of items) {
      const type = typeOfItem(item.optionalString('type'), item.has('id') && !item.has('role'));
      if (type === 'item_reference') this.noteReference(item.name('id'), remarks.has(item));
      else this.decodeItem(type, item);
    }
    pairResults(this.draft.messages);
  }

  private decodeItem(type: string, item: Fields): void {
    const { draft } = this;
    switch (type) {
      case 'message':
        this.decodeMessage(item);
        return;
      case AGENT_MESSAGE:
        draft.messages.push({
          role: 'user',
          parts: draft.content(item, 'content', decodeAgentPart),
        });
        return;
      case 'function_call':
        this.addCall(item.string('call_id'), identityOf(item), item.string('arguments'));
        return;
      case 'custom_tool_call':
        this.addCall(
          item.string('call_id'),
          { ...identityOf(item), kind: 'custom' },
          customArguments(item.string('input')),
        );
        return;
      case 'function_call_output':
      case 'custom_tool_call_output':
        this.addResult(item, draft.content(item, 'output', decodeInputPart));
        return;
      case 'reasoning':
        this.decodeReasoning(item);
        return;
      case 'tool_search_call':
      case 'tool_search_output':
        this.decodeSearch(item);
        return;
      case 'additional_tools':
        declareTools(item.objects('tools'), draft);
        draft.addSizeOf(item);
        return;
      case 'configuration_update':
        this.decodeUpdate(item);
        return;
      case 'compaction':
        this.decodeCompaction(item);
        return;
      case 'compaction_trigger':
        this.compacts = true;
        return;
      default:
        this.decodeOther(type, item);
    }
  }

  private decodeMessage(item: Fields): void {
    const { draft } = this;
    const role = item.oneOf('role', ROLES);
    if (role === 'assistant') this.addOutput(draft.content(item, 'content', decodeOutputPart));
    else if (role === 'user') {
      draft.messages.push({ role, parts: draft.content(item, 'content', decodeInputPart) });
    } else {
      draft.messages.push({
        role: 'system',
        parts: draft.content(item, 'content', decodeTextOnly),
      });
    }
  }

  private decodeReasoning(item: Fields): void {
    const data = item.optionalString('encrypted_content') ?? '';
    const signature = unwrapSignature({ dialect: 'responses', data, id: asText(item.get('id')) });
    this.noteIssued(item, data !== '');
    this.addOutput([{ type: 'reasoning', text: reasoningText(item.value), signature }]);
  }

  private decodeSearch(item: Fields): void {
    const { draft } = this;
    const isClients = item.get('execution') !== 'server' && item.has('call_id');
    if (!isClients) draft.leaveOut('tool_search');
    if (item.get('type') === 'tool_search_call') {
      if (isClients) {
        this.addCall(
          item.string('call_id'),
          SEARCH_TOOL,
          JSON.stringify(item.get('arguments') ?? {}),
        );
      }
      return;
    }
    const names = declareTools(item.optionalObjects('tools'), draft, true).map(functionNameOf);
    draft.addSizeOf(item);
    const text =
      names.length > 0
        ? `These tools are now available: ${names.join(', ')}.`
        : 'No tool was found.';
    if (isClients) this.addResult(item, [{ type: 'text', text }]);
  }

  private decodeUpdate(item: Fields): void {
    this.effort = item.optionalObject('reasoning')?.optionalString('effort') ?? this.effort;
    this.format = item.optionalObject('text')?.optionalObject('format') ?? this.format;
    const tools = item.optionalObject('tools');
    if (tools) applyToolUpdate(tools, this.draft);
    this.draft.addSizeOf(item);
  }

  private decodeCompaction(item: Fields): void {
    const { draft } = this;
    const summary = summaryIn(item.value);
    this.addUserText(summary ?? LOST_SUMMARY);
    if (summary !== undefined) return;
    this.noteIssued(item, true);
    draft.addEncrypted('compaction', item);
  }

  private decodeOther(type: string, item: Fields): void {
    const { draft } = this;
    // What a hosted tool did. The message that follows it says what came of that.
    const family = HOSTED.exec(type)?.[1] ?? REMINDER.exec(type)?.[0];
    if (family) {
      draft.leaveOut(family);
      draft.addSizeOf(item);
      return;
    }
    draft.addNativeContent(type, item);
    // An allow-list has to see them.
    if (isList(item.get('tools'))) declareTools(item.objects('tools'), draft);
  }

  /** A request can do without reasoning and remarks, so those do not tie it to a provider. */
  private noteReference(id: string, isRemark: boolean): void {
    this.referenced.push(id);
    if (isRemark) this.draft.leaveOut('item_reference');
    else if (!id.startsWith('rs_')) this.needed.push(id);
  }

  private noteIssued(item: Fields, isEncrypted: boolean): void {
    const id = asText(item.get('id'));
    if (id !== undefined && !isMadeUpId(id)) this.issued.push({ id, isEncrypted });
  }

  private addUserText(text: Text): void {
    this.draft.messages.push({ role: 'user', parts: [{ type: 'text', text }] });
  }

  private addCall(id: string, identity: ToolIdentity, json: string): void {
    this.addOutput([{ type: 'tool_call', id, ...identity, arguments: json }]);
  }

  private addResult(item: Fields, parts: InputPart[]): void {
    const { messages } = this.draft;
    const callId = item.optionalString('call_id');
    if (callId !== undefined) {
      messages.push({ role: 'tool', callId, parts });
      return;
    }
    // Codex starts a scheduled turn with such an output: https://github.com/openai/codex/issues/44723
    const text = `Output of ${item.optionalString('name') ?? 'a tool'}:`;
    messages.push({ role: 'user', parts: [{ type: 'text', text }, ...parts] });
  }

  private addOutput(parts: readonly OutputPart[]): void {
    const { messages } = this.draft;
    if (parts.length > 0 && messages.at(-1)?.parts !== this.assistantParts) {
      this.assistantParts = [];
      messages.push({ role: 'assistant', parts: this.assistantParts });
    }
    for (const part of parts) this.assistantParts.push(part);
  }
}

function identityOf(call: Fields): ToolIdentity {
  return { name: call.name('name'), namespace: namespaceOf(call.get('namespace')) };
}

/**
 * References to what the model said just before it called a tool, as in "Let me look that up". The
 * Vercel AI SDK sends them by default. Where the gateway has not stored them, the loop can go on
 * without them at any provider, whereas insisting on them would end it at the first fallback.
 */
function remarksBeforeCalls(items: readonly Fields[]): Set<Fields> {
  const remarks = new Set<Fields>();
  let callFollows = false;
  for (const item of items.toReversed()) {
    const type = item.get('type');
    if (type !== 'item_reference') {
      callFollows = type === 'function_call' || (callFollows && type === 'reasoning');
    } else if (callFollows && asText(item.get('id'))?.startsWith('msg_')) remarks.add(item);
  }
  return remarks;
}
