import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { rawJson } from '../support/index.js';
import { ANSWER, CLIENTS, prepareJob } from './clients.js';
import { KEY, startStage } from './stage.js';

const DOWN = { fault: 'overloaded', keepsState: true };
const FINISHED = { code: 0, note: 'the cat\n', output: expect.stringContaining(ANSWER) };
const sentIn = (call) => JSON.stringify(call.body);

describe('Codex, with Claude behind its own vendor,', () => {
  const COMPACTS = { flags: ['-c', 'model_auto_compact_token_limit=50000'] };
  const LARGE = { usage: { input: 60_000 } };
  let stage;
  beforeAll(async () => (stage = await startStage('openai', 'anthropic')));

  /** After a compaction the history has no tool results, so each call is scripted by itself. */
  function stepsOf({ model }) {
    const [read, edit, answer] = model.job.map((step) => ({ ...model, job: [step] }));
    return {
      read: { ...read, ...LARGE },
      summary: { text: 'The note says teh cat.' },
      edit,
      answer,
    };
  }

  it('gives up its WebSocket after one try, and has its own headers passed on', async () => {
    const job = prepareJob(CLIENTS.codex);
    stage.simulator.script('first', job.model);
    const seen = stage.watch();
    expect(await job.run(stage.url, KEY)).toEqual(FINISHED);
    expect(stage.requests.filter(({ headers }) => headers.upgrade)).toHaveLength(1);
    const [{ headers }] = (await seen()).first;
    expect(headers).toMatchObject({
      originator: 'codex_exec',
      'session-id': expect.any(String),
      'x-openai-internal-codex-responses-lite': 'true',
    });
    expect(JSON.stringify(headers)).not.toContain(KEY);
  });

  it('has Claude compact the conversation, and its own vendor carry on from the summary', async () => {
    const job = prepareJob(CLIENTS.codex);
    const { read, summary, edit, answer } = stepsOf(job);
    stage.simulator.script('first', [
      read,
      { ...DOWN, fault: 'server_error', times: 3 },
      edit,
      answer,
    ]);
    stage.simulator.script('backup', summary);
    const seen = stage.watch();
    expect(await job.run(stage.url, KEY, COMPACTS)).toEqual(FINISHED);
    const { first, backup, refusals } = await seen(4);
    expect(backup.map(({ body }) => body.tool_choice)).toEqual([{ type: 'none' }]);
    expect(sentIn(first.at(-1))).toContain(summary.text);
    expect(refusals).toEqual([]);
  });

  it('compacts on its next turn a conversation that is too long for both', async () => {
    const { command } = CLIENTS.codex;
    // Without its prompt, so that the second run can resume the first.
    const job = prepareJob({ ...CLIENTS.codex, command: (url) => command(url).slice(0, -1) });
    const tooLong = { fault: 'context_too_long', keepsState: true };
    stage.simulator.script('first', [job.model, tooLong]);
    stage.simulator.script('backup', tooLong);
    const stopped = await job.run(stage.url, KEY, { flags: ['Fix the typo.'] });
    expect(stopped).toMatchObject({ code: 1, output: expect.stringContaining('ran out of room') });

    stage.simulator.script('first', { text: ANSWER, keepsState: true });
    const seen = stage.watch();
    const resumed = await job.run(stage.url, KEY, { flags: ['resume', '--last', 'Go on.'] });
    expect(resumed).toMatchObject({ code: 0, output: FINISHED.output });
    expect((await seen(2)).first[0].body.input.at(-1).type).toBe('compaction_trigger');
  });

  it('carries on at Claude after its own vendor has compacted the conversation', async () => {
    const job = prepareJob(CLIENTS.codex);
    const { read, edit, answer } = stepsOf(job);
    stage.simulator.script('first', [read, job.model, DOWN]);
    stage.simulator.script('backup', [edit, answer]);
    const seen = stage.watch();
    expect(await job.run(stage.url, KEY, COMPACTS)).toEqual(FINISHED);
    const { first, backup } = await seen(4);
    expect(first[1].body.input.at(-1).type).toBe('compaction_trigger');
    expect(sentIn(backup[0])).toContain('Fix the typo');
  });

  it.each([
    ['Claude', DOWN],
    ['its own vendor', undefined],
  ])('has Claude start a sub-agent, which works at %s', async (_, later) => {
    const job = prepareJob(CLIENTS.codex);
    const [task, report] = ['Count the words of the note.', 'The note has two words.'];
    const spawn = { task_name: 'counter', message: task, fork_turns: 'none' };
    // The sub-agent has had no tool result, and its parent has had one, and then two.
    const stepsWith = (name) => ({
      job: [{ text: report }, { text: 'I will wait.', call: { name } }, { text: ANSWER }],
    });
    stage.simulator.script('first', [
      { fault: 'server_error', times: 3 },
      later ?? stepsWith('wait_agent'),
    ]);
    stage.simulator.script('backup', [
      { toolCalls: [{ name: 'collaboration__spawn_agent', arguments: spawn }] },
      stepsWith('collaboration__wait_agent'),
    ]);
    const seen = stage.watch();
    expect(await job.run(stage.url, KEY)).toMatchObject({ code: 0, output: FINISHED.output });
    const { first, backup, refusals } = await seen(4);
    const sent = (later ? backup : first).map(sentIn);
    expect(sent.find((body) => !body.includes('Fix the typo'))).toContain(task);
    expect(sent.at(-1)).toContain(report);
    expect(refusals).toEqual([]);
  });

  it('carries on at Claude after a call that had several outputs', async () => {
    const job = prepareJob(CLIENTS.codex);
    const call = { name: 'exec', arguments: { input: 'notify(6 * 7); text("ready")' } };
    stage.simulator.script('first', DOWN);
    stage.simulator.script('backup', { job: [{ text: 'Next.', call }, ...job.model.job] });
    const seen = stage.watch();
    expect(await job.run(stage.url, KEY)).toEqual(FINISHED);
    const { backup, refusals } = await seen(4);
    const [result] = backup[1].body.messages.at(-1).content;
    expect(result.content.map(({ text }) => text)).toEqual(expect.arrayContaining(['ready', '42']));
    expect(refusals).toEqual([]);
  });

  it('searches for a tool, calls it in its namespace and applies a patch, all through Claude', async () => {
    const job = prepareJob(CLIENTS.codex);
    const patch =
      '*** Begin Patch\n*** Update File: note.txt\n@@\n-teh cat\n+the cat\n*** End Patch';
    const calls = [
      { name: 'tool_search', arguments: { query: 'close agent' } },
      { name: 'multi_agent_v1__close_agent', arguments: { target: 'nobody' } },
      { name: 'apply_patch', arguments: { input: patch } },
    ];
    stage.simulator.script('first', DOWN);
    stage.simulator.script('backup', {
      job: [...calls.map((call) => ({ text: 'Next.', call })), { text: ANSWER }],
    });
    const seen = stage.watch();
    expect(await job.run(stage.url, KEY, { flags: ['-m', 'gpt-5.5'] })).toEqual(FINISHED);
    const { backup, refusals } = await seen(4);
    const offers = backup.map(({ body }) => body.tools.some(({ name }) => name === calls[1].name));
    expect(offers).toEqual([false, true, true, true]);
    expect(sentIn(backup.at(-1))).not.toContain('unsupported call');
    expect(refusals).toEqual([]);
  });
});

describe.each(['responses', 'chat'])(
  'Claude Code, with GPT on %s behind its own vendor,',
  (api) => {
    let stage;
    beforeAll(
      async () => (stage = await startStage('anthropic', { type: 'openai', name: 'gpt-5.4', api })),
    );

    async function runAfter(call, job, options) {
      const model = { ...job.model, job: [{ text: 'One thing first.', call }, ...job.model.job] };
      stage.simulator.script('first', [model, DOWN]);
      stage.simulator.script('backup', model);
      const seen = stage.watch();
      expect(await job.run(stage.url, KEY, options)).toEqual(FINISHED);
      const { first, backup, refusals } = await seen(4);
      expect(refusals).toEqual([]);
      expect(first[0].headers['x-claude-code-session-id']).toBeDefined();
      expect(backup[0].headers['x-claude-code-session-id']).toBeUndefined();
      return backup[0];
    }

    it('keeps its fallback after a tool search', async () => {
      const search = {
        name: 'ToolSearch',
        arguments: { query: 'select:WebFetch', max_results: 1 },
      };
      const call = await runAfter(search, prepareJob(CLIENTS['claude code']), {
        variables: { ENABLE_TOOL_SEARCH: 'true' },
      });
      expect(sentIn(call)).toContain('The tool WebFetch is now available.');
      expect(call.body.tools.map((tool) => (tool.function ?? tool).name)).toContain('WebFetch');
    });

    it('keeps its fallback after reading a PDF', async () => {
      const job = prepareJob(CLIENTS['claude code']);
      const file_path = join(job.project, 'a.pdf');
      const pdf = [
        '%PDF-1.4',
        '1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj',
        '2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj',
        '3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]>>endobj',
        'trailer<</Root 1 0 R>>',
        '%%EOF',
      ].join('\n');
      writeFileSync(file_path, pdf);
      const call = await runAfter({ name: 'Read', arguments: { file_path } }, job);
      expect(sentIn(call)).toContain(`data:application/pdf;base64,${btoa(pdf)}`);
    });
  },
);

it.each(['codex', 'claude code'])(
  '%s retries a cut that is not rescued, and finishes at the other vendor',
  async (name) => {
    const { vendor } = CLIENTS[name];
    const stage = await startStage(vendor, vendor === 'openai' ? 'anthropic' : 'openai', {
      route: { resume: false },
    });
    const job = prepareJob(CLIENTS[name]);
    stage.simulator.script('first', [
      job.model,
      { ...job.model, fault: 'cut', inside: 'tool_call' },
      DOWN,
    ]);
    stage.simulator.script('backup', job.model);
    const seen = stage.watch();
    expect(await job.run(stage.url, KEY)).toEqual(FINISHED);
    const { requests, refusals } = await seen(4);
    expect(requests.flatMap(({ error }) => error ?? [])).toEqual(['stream_interrupted']);
    expect(refusals).toEqual([]);
  },
);

it('Claude Code compacts a conversation that is too long for another vendor', async () => {
  const stage = await startStage('qwen', 'qwen');
  const job = prepareJob(CLIENTS['claude code']);
  const summary = { text: '<summary>The typo is mended.</summary>' };
  // It does not know these words, so it has to go by the gateway's code.
  const tooLong = rawJson(
    { error: { code: 'context_length_exceeded', message: 'The messages are too many.' } },
    400,
  );
  stage.simulator.script('first', [job.model, job.model, tooLong, summary, { text: ANSWER }]);
  stage.simulator.script('backup', tooLong);
  const seen = stage.watch();
  expect(await job.run(stage.url, KEY)).toEqual(FINISHED);
  expect(sentIn((await seen(5)).first.at(-1))).toContain('The typo is mended.');
});
