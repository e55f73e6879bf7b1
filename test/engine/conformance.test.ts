import test from 'ava';
import { evaluate, loadRules } from '../../src/index.js';
import { parseDuration } from '../../src/values/duration.js';
import { getPath, parsePath, startsWith } from '../../src/values/json.js';
import { CASES } from '../support/conformance.js';

const rules = await loadRules();
const under = (finding, parent) => startsWith(parsePath(finding.path), parsePath(parent));
const meaning = (path, value) =>
  /(Interval|Period)$/.test(path) ? parseDuration(value) : /range(Start|End)$/.test(path) ? value.toLowerCase() : value;

for (const { name, config, applied, facts, expect, paths, warns, expressed = {} } of CASES) {
  test(name, (t) => {
    const decision = evaluate(rules, { config, applied, facts });
    const of = (severity) => decision.findings.filter((finding) => finding.severity === severity);
    t.is(decision.verdict, expect, of('error')[0]?.message);
    t.false(decision.findings.some(({ message }) => message.includes('could not be evaluated')));
    if (paths) t.true(of('error').some((finding) => paths.some((parent) => under(finding, parent))));
    if (expect === 'rejected') return;

    if (warns) t.true(of('warning').some((finding) => under(finding, warns)));
    for (const [path, wanted] of Object.entries(expressed)) {
      t.is(meaning(path, getPath(decision.expressed, parsePath(path))), meaning(path, wanted), path);
    }
    t.is(evaluate(rules, { config, applied: decision.expressed, facts }).verdict, 'accepted');
  });
}
