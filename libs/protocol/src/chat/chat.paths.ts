// Clients of OpenAI's API may leave out the version, or have Azure's paths: https://learn.microsoft.com/azure/ai-foundry/openai/reference
const OTHER_FORM =
  /^(?:\/openai(?:\/v1|\/deployments\/([^/?]+))?)?(\/(?:chat|responses|embeddings|models|audio|images|moderations|rerank|completions)(?:[/?].*)?)$/;

/** The same under `/v1`, and the route that it names as a deployment, still encoded. Undefined for any other URL. */
export function usualPathOf(url: string): { url: string; route?: string } | undefined {
  const [, route, rest] = OTHER_FORM.exec(url) ?? [];
  return rest === undefined ? undefined : { url: `/v1${rest}`, route };
}
