/**
 * JSON and YAML inside a string. CEL has no parser, so patterns cut a document into its members, and the declared fields
 * are built into one value. That is exact for a plain subset of each format, and anything else gets no answer.
 */
import type { Type } from '../language/types.js';
import type { DocumentFormat } from '../values/embedded.js';
import { joined, marked, unknown, type Expression } from './cel.js';

const NO_ANSWER = 'dyn(1 / 0)';
const DEEPEST = 7;
const LONGEST = 16_384;

const quoted = (text: string) => JSON.stringify(text);
const matches = (text: string, pattern: string) => `${text}.matches(${quoted(pattern)})`;
const all = (text: string, pattern: string) => `${text}.findAll(${quoted(pattern)})`;
const given = (name: string, value: string, body: string) => `[${value}].map(${name}, ${body})[0]`;
const nested = (wrap: (inner: string) => string, innermost: string, depth = DEEPEST): string =>
  depth === 0 ? innermost : wrap(nested(wrap, innermost, depth - 1));

/** A node is the text of one value. Each of these is CEL, given the name of a node. */
interface Syntax {
  /** Of the whole text. */
  isPlain: (text: string) => string;
  root: (text: string) => string;
  isNull: (node: string) => string;
  isObject: (node: string) => string;
  isList: (node: string) => string;
  /** A list of [key, node]. */
  members: (node: string) => string;
  items: (node: string) => string;
  text: (node: string) => string;
}

const JSON_INSIDE = nested(
  (inner) => String.raw`(?:"[^"]*"|[^"{}\[\]]|[{\[]${inner}[}\]])*`,
  String.raw`(?:"[^"]*"|[^"{}\[\]])*`,
  DEEPEST - 1,
);
const JSON_VALUE = String.raw`"[^"]*"|[{\[]${JSON_INSIDE}[}\]]|[^\s,"{}\[\]]+`;
const unquoted = (node: string) => `dyn(${node}.substring(1, size(${node}) - 1))`;

const JSON_SYNTAX: Syntax = {
  isPlain: (text) => `!${text}.contains(${quoted('\\')})`,
  root: (text) => `${text}.trim()`,
  isNull: (node) => `${node} == "null"`,
  isObject: (node) => `${node}.startsWith("{")`,
  isList: (node) => `${node}.startsWith("[")`,
  members(node) {
    const end = `m.indexOf(${quoted('"')}, 1)`;
    const members = all(`${node}.substring(1)`, String.raw`"[^"]*"\s*:\s*(?:${JSON_VALUE})`);
    return `${members}.map(m, [m.substring(1, ${end}), m.substring(m.indexOf(":", ${end}) + 1).trim()])`;
  },
  items: (node) => all(`${node}.substring(1)`, JSON_VALUE),
  text: (node) => `${node}.startsWith(${quoted('"')}) ? ${unquoted(node)} : ${NO_ANSWER}`,
};

const KEY = String.raw`[A-Za-z][\w./-]*`;
const QUOTED = String.raw`"[^"\\\n]*"|'[^'\n]*'`;
const SCALAR = String.raw`(?:${QUOTED}|\{\}|\[\]|[\w/~.-][^\n#]*)`;
const YAML_LINE = String.raw` *(?:#[^\n]*|(?:- )*${KEY}:(?: ${SCALAR})?|(?:- )+${SCALAR})?`;
/** Without quotes, a text must not read as a number or a flag. */
const PLAIN_TEXT = String.raw`^(?:[A-Za-z][\w./:,=-]*|[\w./:,-]*(?:[/,]|\.\w*\.)[\w./:, -]*)$`;

/** A block is held as its lines, each after a line break, and moved to the margin. */
const YAML_SYNTAX: Syntax = {
  isPlain: (text) => `${matches(text, String.raw`^${YAML_LINE}(?:\n${YAML_LINE})*$`)} && !${text}.contains("\\r")`,
  root: (text) => `"\\n" + ${all(text, String.raw`(?m)^ *[^ #\n].*`)}.join("\\n")`,
  isNull: (node) => `${node} in ["", "null", "~"]`,
  isObject: (node) => matches(node, String.raw`^(?:\n[A-Za-z]|\{\}$)`),
  isList: (node) => matches(node, String.raw`^(?:\n- |\[\]$)`),
  members(node) {
    const value = given(
      'r',
      'm.substring(m.indexOf(":") + 1)',
      'r.startsWith("\\n") ? r.replace(r.find("^\\n *"), "\\n") : r.trim()',
    );
    return `${all(node, String.raw`\n${KEY}:.*(?:\n[ -].*)*`)}.map(m, [m.substring(1, m.indexOf(":")), ${value}])`;
  },
  items(node) {
    const isBlock = matches('m', String.raw`^\n- (?:- |${KEY}:(?:\s|$))`);
    const item = `${isBlock} ? "\\n" + m.substring(3).replace("\\n  ", "\\n") : m.substring(3).trim()`;
    return `${all(node, String.raw`\n- .*(?:\n .*)*`)}.map(m, ${item})`;
  },
  text(node) {
    const isText = `${matches(node, PLAIN_TEXT)} && !${matches(node, '(?i)^(y|n|yes|no|on|off|true|false|null)$|: |:$')}`;
    return `${matches(node, `^(?:${QUOTED})$`)} ? ${unquoted(node)} : ${isText} ? dyn(${node}) : ${NO_ANSWER}`;
  },
};

/** `node` is a variable's name. A value of another JSON type than the declared one gets no answer. */
function valueOf(node: string, type: Type, syntax: Syntax): string {
  const inner = `${node}_`;
  const only = (test: string, value: string) => `${test} ? dyn(${value}) : ${NO_ANSWER}`;
  const isInt = matches(node, '^(0|-?[1-9][0-9]{0,14})$');
  const isBool = `${node} in ["true", "false"]`;
  const present = (): string => {
    switch (type.kind) {
      case 'object': {
        const key = type.ignoreCase ? 'p[0].lowerAscii()' : 'p[0]';
        const entries = type.fields.map(({ name, type: of, encoding }) => {
          const found = `${node}m.filter(p, ${key} == ${quoted(type.ignoreCase ? name.toLowerCase() : name)})`;
          const values = `${found}.map(p, p[1]).map(${inner}, ${valueOf(inner, encoding ? { kind: 'string' } : of, syntax)})`;
          return `${quoted(name)}: ${given('f', values, `size(f) == 0 ? dyn(null) : size(f) == 1 ? f[0] : ${NO_ANSWER}`)}`;
        });
        return only(syntax.isObject(node), given(`${node}m`, syntax.members(node), `{${entries.join(', ')}}`));
      }
      case 'list':
        return only(syntax.isList(node), `${syntax.items(node)}.map(${inner}, ${valueOf(inner, type.of, syntax)})`);
      case 'int':
        return only(isInt, `int(${node})`);
      case 'bool':
        return only(isBool, `${node} == "true"`);
      case 'map':
        return NO_ANSWER;
      case 'any': {
        // The reader leaves what is nested in an untyped value to the engine, so any object can stand for it.
        const isNested = `${node} != "[]" && (${syntax.isObject(node)} || ${syntax.isList(node)})`;
        return `${isNested} ? dyn({}) : ${isInt} ? dyn(int(${node})) : ${isBool} ? dyn(${node} == "true") : ${syntax.text(node)}`;
      }
      default:
        return syntax.text(node);
    }
  };
  return `(${syntax.isNull(node)} ? dyn(null) : ${present()})`;
}

/** Outside any loop, a document is read once for the whole policy. In one, it would cost too much. */
function withText(text: Expression, body: string, name: string): Expression {
  if (text.is !== 'code' || text.free.size > 0) return unknown('CEL cannot parse a document in each item of a list');
  const limited = `size(t) > ${LONGEST} ? ${NO_ANSWER} : dyn(${body})`;
  return marked(joined('[string(', [text], '', `)].map(t, ${limited})[0]`), { name });
}

/** The declared fields of a document that is valid. */
export function parsed(text: Expression, format: DocumentFormat, type: Type): Expression {
  const syntax = format === 'json' ? JSON_SYNTAX : YAML_SYNTAX;
  const value = given('n', syntax.root('t'), valueOf('n', type, syntax));
  return marked(withText(text, `${syntax.isPlain('t')} ? ${value} : ${NO_ANSWER}`, 'document'), { nullable: true });
}

const STRING_TOKEN = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"`;
const LITERAL = String.raw`^(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?)$`;
const SHAPE = nested((inner) => String.raw`(?:[sv]|\{(?:s:${inner},)*\}|\[(?:${inner},)*\])`, '[sv]');
const BALANCED = nested((inner) => String.raw`(?:[^{}\[\]]|[{\[]${inner}[}\]])*`, String.raw`[^{}\[\]]*`);

/** Each token becomes a letter, and each last item gets a comma. That leaves a text that one pattern can check. */
export function isJson(text: Expression): Expression {
  const tokens = all('t', String.raw`${STRING_TOKEN}|[^ \t\r\n"{}\[\]:,]+|[^ \t\r\n]`);
  const letter = `size(k) > 1 && k.startsWith(${quoted('"')}) ? "s" : "{}[]:,".contains(k) ? k : ${matches('k', LITERAL)} ? "v" : "!"`;
  const ended = 's.replace("}", ",}").replace("]", ",]").replace("{,}", "{}").replace("[,]", "[]")';
  const isUneven = `size(${all('s', '[{\\[]')}) != size(${all('s', '[}\\]]')})`;
  const tooDeep = `${isUneven} ? dyn(false) : ${NO_ANSWER}`;
  const verdict = `${matches('s', `^${BALANCED}$`)} ? dyn(${matches(ended, `^${SHAPE}$`)}) : ${tooDeep}`;
  return withText(text, given('s', `${tokens}.map(k, ${letter}).join("")`, verdict), 'isJson');
}
