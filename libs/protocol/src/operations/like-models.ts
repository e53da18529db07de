// Which of a route's models give an answer that means the same: a vector, a score, a voice.
import type { Model, Route } from '#config';
import { GatewayError, type ModelRequest, type Plan } from '#core';

/** The model that the caller had in mind. Undefined if it names one, through a glob, that the route lacks. */
function meantModel(
  { route: asked }: ModelRequest,
  { id, candidates }: Route,
  preferred: Model | undefined,
): Model | undefined {
  const models = preferred ? [preferred] : candidates.map(({ model }) => model);
  if (asked === id) return models[0];
  return models.find(({ name, base, id }) => [name, base, id].includes(asked));
}

/** `kind` and `results` are for the error, as in "embedding" and "vectors". */
export function planOfSameModel(kind: string, results: string) {
  return (request: ModelRequest, route: Route, preferred: Model | undefined): Plan => {
    const meant = meantModel(request, route, preferred);
    if (meant) return route.candidates.filter(({ model }) => model.base === meant.base);
    const models = preferred ? [preferred] : route.candidates.map(({ model }) => model);
    const names = [...new Set(models.map(({ base }) => base))].join(', ');
    const message = `This route has no such ${kind} model, and another's ${results} would not match. Use one of: ${names}.`;
    throw new GatewayError('model_not_found', message, { param: 'model' });
  };
}

/** The route's models that can stand in for the one meant, or else for its first. */
export function planOfLikeModels<Request extends ModelRequest>(
  standsIn: (other: Model, meant: Model, request: Request) => boolean,
) {
  return (request: Request, route: Route, preferred: Model | undefined): Plan => {
    const meant = meantModel(request, route, preferred) ?? preferred ?? route.candidates[0]?.model;
    return route.candidates.filter(
      ({ model }) => model === meant || (meant && standsIn(model, meant, request)),
    );
  };
}
