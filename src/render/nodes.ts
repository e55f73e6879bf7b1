/** Expands one checked template. Values are placed in the tree, never in text, so a string stays one string. */
import { match } from 'ts-pattern';
import type { Frame } from '../engine/frame.js';
import type { Interpreter } from '../engine/interpreter.js';
import { asText, Fault, plain } from '../engine/values.js';
import type { TemplateNode } from '../language/program.js';
import { isObject, mergeObjects, setKey, type Json, type JsonObject } from '../values/json.js';

/** Undefined is nothing at all: the key or item that holds it is left out. */
export type Expansion = (frame: Frame) => Json | undefined;

/** A list inside a list is spliced into it, since no Kubernetes field is a list of lists. */
const spliced = (values: (Json | undefined)[]): Json[] => values.flat().filter((value) => value !== undefined);

export function compileNode(node: TemplateNode, terms: Interpreter): Expansion {
  const compile = (child: TemplateNode) => compileNode(child, terms);
  return match(node)
    .returnType<Expansion>()
    .with(
      { kind: 'term' },
      ({ term }) =>
        (frame) =>
          plain(terms.run(term, frame), frame),
    )
    .with({ kind: 'list' }, (list) => {
      const items = list.items.map(compile);
      return (frame) => spliced(items.map((item) => item(frame)));
    })
    .with({ kind: 'map' }, (map) => {
      const entries = map.entries.map(([key, value]) => [key, compile(value)] as const);
      return (frame) => {
        const object: JsonObject = {};
        for (const [key, entry] of entries) {
          const value = entry(frame);
          if (value !== undefined) setKey(object, asText(terms.run(key, frame), frame), value);
        }
        return object;
      };
    })
    .with({ kind: 'merge' }, (merge) => {
      const parts = merge.parts.map(compile);
      return (frame) => {
        const values = parts.map((part) => part(frame)).filter((value) => value !== undefined);
        if (values.every(isObject)) return values.reduce(mergeObjects, {});
        if (values.every((value) => Array.isArray(value))) return spliced(values);
        throw new Fault('`$include` joins mappings with mappings, or lists with lists');
      };
    })
    .with({ kind: 'if' }, (choice) => {
      const [then, otherwise] = [compile(choice.then), choice.else && compile(choice.else)];
      return (frame) => (terms.run(choice.condition, frame) ? then(frame) : otherwise?.(frame));
    })
    .with({ kind: 'for' }, (repeat) => {
      const body = compile(repeat.body);
      return (frame) => {
        const values: (Json | undefined)[] = [];
        terms.some(repeat.loop, frame, frame.now, () => void values.push(body(frame)));
        return spliced(values);
      };
    })
    .exhaustive();
}
