/** From an accepted decision to plain Kubernetes objects, in apply order. */
import isEqual from 'lodash/isEqual.js';
import sortBy from 'lodash/sortBy.js';
import type { Decision } from '../engine/decision.js';
import type { Frame } from '../engine/frame.js';
import { applies, resume } from '../engine/outputs.js';
import type { Rules } from '../engine/rules.js';
import { Fault } from '../engine/values.js';
import type { Deploy, Resource } from '../language/program.js';
import type { Site } from '../language/source.js';
import { getKey, getPath, type Json } from '../values/json.js';
import { addConfigHashes } from './config-hash.js';
import { expand } from './nodes.js';
import { patched } from './patch.js';
import { containersOf, identify, phaseOf, type Manifest } from './manifest.js';

export type Environment = Readonly<Record<string, string | undefined>>;

interface Rendered {
  object: Manifest;
  deploy: Deploy;
}

export class RenderError extends Error {
  override name = 'RenderError';
  /** The template or rule that failed. */
  source?: { file: string; line: number };
}

/** `environment` is where `image` statements look for their variables. */
export function renderDeploys(rules: Rules, decision: Decision, environment: Environment): Rendered[] {
  if (decision.verdict !== 'accepted') throw new RenderError('a rejected config cannot be rendered');
  const { resource, frame } = resume(rules, decision);
  const unset = new Set<string>();
  frame.image = imageFinder(rules, resource, frame, environment, unset);
  const rendered = new Map<string, Rendered>();
  const add = (value: Json, deploy: Deploy) => {
    const object = asManifest(value);
    const id = identify(object);
    const earlier = rendered.get(id);
    if (deploy.patch) {
      if (!earlier) throw new Fault(`there is no ${id} to patch; correct its name, or give the patch a \`when\``);
      earlier.object = withContainersIntact(patched(earlier.object, object) as Manifest);
    }
    // Two components may both need one object, such as a CRD, as long as they agree on it.
    else if (!earlier) rendered.set(id, { object, deploy });
    else if (!isEqual(earlier.object, object))
      throw new Fault(`${id} is also rendered, differently, from ${earlier.deploy.folder}`);
  };
  for (const deploy of sortBy(resource.deploys, ({ patch }) => patch !== undefined)) {
    if (!blaming(rules, deploy.site, () => applies(rules, deploy, frame))) continue;
    for (const { node, site } of deploy.documents) {
      blaming(rules, site, () =>
        [expand(node, rules.terms, frame) ?? []].flat().forEach((value) => add(value, deploy)),
      );
    }
  }
  if (unset.size > 0) throw unsetImages([...unset]);
  addConfigHashes(rendered);
  return [...rendered.values()].sort((a, b) => phaseOf(a.object) - phaseOf(b.object));
}

function blaming<T>(rules: Rules, site: Site, run: () => T): T {
  try {
    return run();
  } catch (error) {
    const { file, line } = rules.locate(site);
    const failure = new RenderError(`${file}:${line}: ${(error as Error).message}`, { cause: error });
    throw Object.assign(failure, { source: { file, line } });
  }
}

function unsetImages(names: string[]): RenderError {
  const variables = names.length > 1 ? `variables ${names.sort().join(', ')} are` : `variable ${names[0]} is`;
  return new RenderError(`the environment ${variables} not set, and no default image applies on this cluster`);
}

/** An image that has no value is added to `unset`, so that one run can name them all. */
function imageFinder(
  rules: Rules,
  { images }: Resource,
  frame: Frame,
  environment: Environment,
  unset: Set<string>,
): (name: string) => string {
  return (name) => {
    const given = Object.hasOwn(environment, name) && environment[name];
    if (given) return given;
    const image = images.find((each) => each.name === name && applies(rules, each, frame));
    if (image) return rules.terms.run(image.value, frame) as string;
    unset.add(name);
    return name;
  };
}

function asManifest(value: Json): Manifest {
  const missing = [['apiVersion'], ['kind'], ['metadata', 'name']].find((path) => {
    const text = getPath(value, path);
    return typeof text !== 'string' || text === '';
  });
  if (missing) throw new Fault(`this renders an object with no ${missing.join('.')}`);
  return value as Manifest;
}

/** A patch for a container that has gone, or is misspelt, would add one with no image. */
function withContainersIntact(object: Manifest): Manifest {
  const stray = containersOf(object).find((container) => getKey(container, 'image') === undefined);
  if (stray) throw new Fault(`${identify(object)} has no container ${JSON.stringify(stray.name)} to patch`);
  return object;
}
