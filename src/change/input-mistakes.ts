/** Mistakes that the engine cannot see, since they lie outside the spec or between two files. */
import { newReading } from '../engine/reading.js';
import type { Rules } from '../engine/rules.js';
import { newMeter, same } from '../engine/values.js';
import { fieldOf } from '../language/types.js';
import { formatPath, getPath, textsIn, type Path } from '../values/json.js';
import { nearest } from '../values/spelling.js';
import { type Config } from '../input/configs.js';
import { declaredType, mayShow, nameOf, specPathOf } from '../engine/resources.js';
import { errorsOf, type Judgement, type PartFinding, withFindings } from './judge.js';
import { showValue } from '../values/display.js';

const PLACEHOLDER = /^(\$[A-Za-z_]\w*|\$\{[^{}]{1,80}\}|\{\{[^{}]{1,80}\}\}|<[\w -]{1,80}>)$/;

export function withTypos(rules: Rules, judgement: Judgement): Judgement {
  const { target, sources, decision } = judgement;
  const layers = [target, ...sources].flatMap((part) => part.layers);
  const isReported = ({ rule, path }: PartFinding) =>
    rule === 'input.placeholder' &&
    errorsOf(decision).some((each) => each.rule === 'schema.type' && each.path === path);
  const findings = [
    ...layers.flatMap((config) => typosIn(rules, config)).filter((typo) => !isReported(typo)),
    ...decision.findings,
    ...overridden(rules, judgement),
  ];
  return withFindings(judgement, findings);
}

function typosIn(rules: Rules, { resource, value, octals }: Config): PartFinding[] {
  const typo = (rule: string, path: Path, message: string, help: string): PartFinding => {
    const source = rules.locate(resource.site);
    return { severity: 'error', rule, path: formatPath(path), message, help, source, resource: resource.name };
  };
  const zeros = octals
    .filter((path) => mayShow(resource, path))
    .map((path) => {
      const message = `a leading zero makes this an octal number, ${showValue(getPath(value, path))}`;
      return typo('input.octal', path, message, 'remove the zero');
    });
  // The engine sees a placeholder only where it is of the wrong type. In a string field, it would be accepted as the
  // real value.
  const unfilled = [...(resource.placeholders ? [] : textsIn(value))]
    .filter(([path, text]) => PLACEHOLDER.test(text) && path[0] !== 'metadata' && mayShow(resource, path))
    .map(([path, text]) =>
      typo(
        'input.placeholder',
        path,
        `${text} is a placeholder that was never filled in`,
        'check the file after its template is expanded',
      ),
    );
  if (resource.recognizedBy || resource.guarded) return [...zeros, ...unfilled];

  // Either of these would otherwise pass for a fragment that changes nothing.
  const outside = [[], ['metadata']].flatMap((parent) =>
    Object.keys(getPath(value, parent) ?? {}).flatMap((key) => {
      const path = [...parent, key];
      if (fieldOf(resource.schema, key))
        return typo('input.misplaced', path, `${key} is outside spec, where it has no effect`, 'indent it under spec');
      if (formatPath(path) === 'spec' || !nearest(key, ['spec'])) return [];
      return typo('input.misplaced', path, `${formatPath(path)} has no effect`, 'write spec, with no indentation');
    }),
  );
  return [...zeros, ...unfilled, ...outside];
}

/** A value that is written in one file, and overwritten from another. */
function overridden(rules: Rules, { target, sources, copies, decision }: Judgement): PartFinding[] {
  const read = new Map(
    [target, ...sources]
      .filter(({ layers }) => copies.length > 0 && layers.length > 0)
      .map((part) => [part, rules.prepare(part.resource).read(part.spec, newReading())]),
  );
  const winners = copies.filter(
    ({ copy }, at) => copies.findIndex((each) => formatPath(each.copy.to) === formatPath(copy.to)) === at,
  );
  return winners.flatMap(({ copy: { to, site }, source }) => {
    const rivals = copies.filter((each) => each.source !== source && formatPath(each.copy.to) === formatPath(to));
    const places = [{ part: target, path: to }, ...rivals.map(({ source: part, copy }) => ({ part, path: copy.from }))];
    return places.flatMap(({ part, path }): PartFinding[] => {
      const whole = [...specPathOf(part.resource), ...path];
      const [written, used] = [getPath(read.get(part), path), getPath(decision.expressed, to)];
      const isWritten = part.layers.some(({ value }) => getPath(value, whole) !== undefined);
      if (!isWritten || same(written, used, declaredType(target.resource, to), newMeter())) return [];
      const winner = nameOf(rules, source.resource);
      return [
        {
          severity: 'warning',
          rule: 'input.overridden',
          path: formatPath(whole),
          message: `${path.at(-1)} has no effect here, because ${winner} sets it to ${showValue(used)}`,
          help: `change it in ${winner}`,
          source: rules.locate(site),
          resource: part.resource.name,
        },
      ];
    });
  });
}
