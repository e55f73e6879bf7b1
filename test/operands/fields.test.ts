import test from 'ava';
import { fieldsOf, formatPattern, ITEM } from '../../src/language/types.js';
import { parsePath } from '../../src/values/json.js';
import { NOT_RENDERED, objectsOf, rules, VARIANTS } from '../support/variants.js';

for (const variant of VARIANTS.filter(({ options }) => options)) {
  test(`${variant.name}: each option changes the objects`, (t) => {
    const objects = JSON.stringify(objectsOf(variant));
    const idle = Object.keys(variant.options).filter((path) => {
      const others = Object.fromEntries(Object.entries(variant.options).filter(([other]) => other !== path));
      const options =
        path in (variant.otherwise ?? {}) ? { ...variant.options, [path]: variant.otherwise[path] } : others;
      return JSON.stringify(objectsOf({ ...variant, options })) === objects;
    });
    t.deepEqual(idle, []);
  });
}

const patternOf = (path) => formatPattern(parsePath(path).map((key) => (typeof key === 'number' ? ITEM : key)));
const within = (path, parent) => path === parent || path.startsWith(`${parent}.`) || path.startsWith(`${parent}[`);

for (const [name, excuses] of Object.entries(NOT_RENDERED)) {
  const { kind, schema } = rules.resource(name);
  const leaves = [...fieldsOf(schema)].filter(([, { type }]) => fieldsOf(type).next().done);
  const paths = leaves.map(([pattern]) => formatPattern(pattern));
  const excused = Object.keys(excuses).map((path) => `spec.${path}`);

  test(`${name}: every field is an option of some variant, or has a reason to change nothing`, (t) => {
    const options = VARIANTS.filter(({ base }) => base.kind === kind)
      .flatMap((variant) => Object.keys(variant.options ?? {}))
      .map(patternOf);
    const untested = leaves
      .filter(([, { site }]) => !rules.locate(site).file.endsWith('/unsupported.rule'))
      .map(([pattern]) => formatPattern(pattern))
      .filter((path) => !options.some((option) => within(option, path)))
      .filter((path) => !excused.some((excuse) => within(path, excuse)));
    t.deepEqual(untested, [], 'add these to a table in test/support/variants/');
  });

  test(`${name}: every such reason is for a field that exists`, (t) => {
    t.deepEqual(
      excused.filter((excuse) => !paths.some((path) => within(path, excuse))),
      [],
    );
  });
}
