// Prompts are written once, for Chat Completions. These put the same prompt in the other APIs' words.

const eachPart = (content, convert) =>
  typeof content === 'string' ? content : content.map(convert);

function anthropicPart({ text, image_url: image }) {
  if (!image) return { type: 'text', text };
  const [head, data] = image.url.split(';base64,');
  const source = { type: 'base64', media_type: head.replace('data:', ''), data };
  return { type: 'image', source };
}

function anthropicMessage({ role, content, tool_calls: calls, tool_call_id: callId }) {
  if (callId) {
    return { role: 'user', content: [{ type: 'tool_result', tool_use_id: callId, content }] };
  }
  if (!calls) return { role, content: eachPart(content, anthropicPart) };
  const uses = calls.map(({ id, function: called }) => ({
    type: 'tool_use',
    id,
    name: called.name,
    input: JSON.parse(called.arguments),
  }));
  return { role, content: [{ type: 'text', text: content }, ...uses] };
}

export const asMessages = ({ messages, tools }) => ({
  system: messages.find(({ role }) => role === 'system')?.content,
  messages: messages.filter(({ role }) => role !== 'system').map(anthropicMessage),
  tools: tools?.map(({ function: { name, description, parameters } }) => ({
    name,
    description,
    input_schema: parameters,
  })),
});

const responsesPart = ({ text, image_url: image }) =>
  image ? { type: 'input_image', image_url: image.url } : { type: 'input_text', text };

function responsesItems({ role, content, tool_calls: calls = [], tool_call_id: callId }) {
  if (callId) return { type: 'function_call_output', call_id: callId, output: content };
  return [
    { role, content: eachPart(content, responsesPart) },
    ...calls.map(({ id, function: called }) => ({ type: 'function_call', call_id: id, ...called })),
  ];
}

export const asResponses = ({ messages, tools }) => ({
  input: messages.flatMap(responsesItems),
  tools: tools?.map((tool) => ({ type: 'function', ...tool.function })),
});

function geminiParts({ content, tool_calls: calls = [], tool_call_id: id }, names) {
  if (id) return [{ functionResponse: { id, name: names.get(id), response: { output: content } } }];
  return [
    { text: content },
    ...calls.map(({ id, function: { name, arguments: json } }) => {
      names.set(id, name);
      const thoughtSignature = 'skip_thought_signature_validator';
      return { functionCall: { id, name, args: JSON.parse(json) }, thoughtSignature };
    }),
  ];
}

export function asGemini({ messages, tools }) {
  const names = new Map();
  const system = messages.find(({ role }) => role === 'system');
  const functionDeclarations = tools?.map(({ function: { parameters, ...named } }) => ({
    ...named,
    parametersJsonSchema: parameters,
  }));
  return {
    systemInstruction: system && { parts: [{ text: system.content }] },
    contents: messages
      .filter((message) => message !== system)
      .map((message) => ({
        role: message.role === 'assistant' ? 'model' : 'user',
        parts: geminiParts(message, names),
      })),
    tools: tools && [{ functionDeclarations }],
  };
}
