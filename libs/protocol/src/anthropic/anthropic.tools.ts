// A caller's tools, and the changes that later turns make to them.
import type { Fields } from '../caller/fields.js';
import type { RequestDraft } from '../caller/request-draft.js';
import { decodeCacheMark, decodeTool } from '../caller/shared-fields.js';
import { asList } from '../json/json-values.js';
import { workOfHostedTool } from './anthropic.extra-work.js';

const HOSTED = /^(web_search|web_fetch|code_execution|tool_search|advisor|mcp_toolset)/;

export function decodeTools(draft: RequestDraft): void {
  const { fields } = draft;
  const families = fields.optionalObjects('tools').map((tool) => declare(tool, draft));
  // Without Anthropic's search, nothing would ever load the tools that wait for it.
  if (families.includes('tool_search')) draft.tools.setAllOffered(true);
  if (asList(fields.get('mcp_servers')).length > 0) {
    draft.addHostedTool('mcp_servers', 'mcp_servers');
  }
}

/** For a `tool_addition` or a `tool_removal` block. */
export function applyToolChange(block: Fields, draft: RequestDraft): void {
  const tool = block.object('tool');
  const type = tool.name('type');
  if (type === 'tool_definition') {
    declare(tool.object('definition'), draft);
    draft.addSizeOf(tool);
  } else if (type === 'tool_reference') {
    draft.tools.setOffered({ name: tool.name('name') }, block.get('type') === 'tool_addition');
  }
}

/** Gives a hosted tool's family. */
function declare(tool: Fields, draft: RequestDraft): string | undefined {
  const type = tool.optionalString('type') ?? 'custom';
  if (type === 'custom') {
    const isDeferred = tool.optionalBoolean('defer_loading') ?? false;
    draft.tools.declare(decodeTool(tool, 'input_schema', decodeCacheMark(tool)), !isDeferred);
    return undefined;
  }
  const name = tool.optionalString('name') ?? type;
  const family = HOSTED.exec(type)?.[1];
  if (!family) draft.nativeTools.push(name);
  else {
    draft.addHostedTool(family, name);
    draft.addWork(workOfHostedTool(family, tool.value));
  }
  return family;
}
