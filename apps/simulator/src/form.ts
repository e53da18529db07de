import { hash } from 'node:crypto';
import { z } from 'zod';

/** What is kept of an uploaded file. */
export const uploadedFile = z.object({
  filename: z.string(),
  type: z.string(),
  size: z.int(),
  sha256: z.string(),
});

/** Read by Node's own parser, which is not the gateway's. A name that ends in `[]` has a list. */
export async function readForm(bytes: Buffer, contentType = ''): Promise<object | undefined> {
  if (!contentType.startsWith('multipart/form-data')) return undefined;
  const reply = new Response(bytes, { headers: { 'content-type': contentType } });
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- It only warns that the form is held in memory.
  const form = await reply.formData().catch(() => undefined);
  if (!form) return undefined;
  const entries = [...new Set(form.keys())].map(async (name) => {
    const values = await Promise.all(form.getAll(name).map(describe));
    return name.endsWith('[]') ? [name.slice(0, -2), values] : [name, values.at(-1)];
  });
  return Object.fromEntries(await Promise.all(entries)) as object;
}

async function describe(value: string | File): Promise<string | z.infer<typeof uploadedFile>> {
  if (typeof value === 'string') return value;
  const { name: filename, type, size } = value;
  return { filename, type, size, sha256: hash('sha256', await value.bytes()) };
}
