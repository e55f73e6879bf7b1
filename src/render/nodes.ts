/** Expands one checked template. Values are placed in the tree, never in text, so a string stays one string. */
import type { Frame } from '../engine/frame.js';
import type { Interpreter } from '../engine/interpreter.js';
import { asText, Fault, plain, spend } from '../engine/values.js';
import type { TemplateNode } from '../language/program.js';
import { isObject, mergeObjects, setKey, type Json, type JsonObject } from '../values/json.js';

/** A list inside a list is spliced into it, since no Kubernetes field is a list of lists. */
const spliced = (values: (Json | undefined)[]): Json[] => values.flat().filter((value) => value !== undefined);

/** Undefined is nothing at all: the key or item that holds it is left out. */
export function expand(node: TemplateNode, terms: Interpreter, frame: Frame): Json | undefined {
  const inner = (child: TemplateNode) => expand(child, terms, frame);
  if (node.kind === 'term') return plain(terms.run(node.term, frame), frame);
  spend(frame, 1);
  switch (node.kind) {
    case 'list':
      return spliced(node.items.map(inner));
    case 'map': {
      const object: JsonObject = {};
      for (const [key, entry] of node.entries) {
        const value = inner(entry);
        if (value !== undefined) setKey(object, asText(terms.run(key, frame), frame), value);
      }
      return object;
    }
    case 'merge': {
      const values = node.parts.map(inner).filter((value) => value !== undefined);
      if (values.every(isObject)) return values.reduce(mergeObjects, {});
      if (values.every((value) => Array.isArray(value))) return spliced(values);
      throw new Fault('`$include` joins mappings with mappings, or lists with lists');
    }
    case 'if':
      return terms.run(node.condition, frame) ? inner(node.then) : node.else && inner(node.else);
    case 'for': {
      const values: (Json | undefined)[] = [];
      terms.some(node.loop, frame, frame.now, () => void values.push(inner(node.body)));
      return spliced(values);
    }
  }
}
