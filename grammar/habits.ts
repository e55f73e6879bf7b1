/** What people write out of habit from other languages, and what to write instead. */

/** Each is tried on the line of a syntax error, in which `‸` marks the token that could not be read. */
const HABITS: [sign: RegExp, advice: string][] = [
  [/‸[“”‘’`]/, 'write straight quotes: "…"'],
  [/\b(message|help|because) \w[^"']*‸[^"']*$/, 'put the text in double quotes'],
  [/\b(message|help|because) ".*" ?‸[,%]/, 'put a value inside the string, between braces: "{…}"'],
  [/\b(matches|find)\(.*, ?‸\//, "a pattern goes in single quotes, with no slashes: 'PATTERN'"],
  [/^\s*image \w*‸[-.]/, 'name an image like an environment variable: `image VARIABLE_NAME = "REFERENCE"`'],
  [/\S ‸for \w+ in\b/, 'the item comes first in a loop: `all(item in list: condition)`'],
  [/‸(elif|elsif|elseif)\b/, 'write `else if`'],
  [/^\s*carry [^=]*‸=/, 'write `carry PATH else VALUE`'],
  [/^\s*resource \w+ ?‸[=:]/, 'write `resource NAME { PROPERTY: VALUE, … }`'],
  [/^\s*ruleset \S+ for \w+‸[./]/, 'after `for`, write the name of a `resource`, with no group or version'],
  [/\w "‸\w[^"]*"/, 'write a quote inside a string as `\\"`'],
  [/\b\d+‸[_a-zA-Z]/, 'write a number with digits only, or a duration as `30s`, `5m` or `2h`'],
  [/^\s*‸(required|optional) field\b/, 'a field is optional unless `required` follows its type'],
  [/^\s*field .*(: int ?‸[<>([]\W*\d|‸(min|max|minimum|maximum|range)\b)/, 'write bounds as `int in LOW..HIGH`'],
  [/^\s*field .*‸!/, 'write `required` after the type'],
  [/\d\.\.\.‸|\d\.\.‸\.|\bin \d+ ?‸(to\b|-)/, 'a range is written `LOW..HIGH`'],
  [/^\s*field .*: (ip|cidr|string) in .*‸/, 'only an `int` has bounds; test other values with `require`'],
  [/("[^"]*"|'[^']*') ‸("[^"]*"|'[^']*')[,)\]]/, 'put a comma between the items'],
  [/\d‸%\s*$|\d%‸\s*$/, 'there are no percentages: multiply, and divide by 100'],
  [/‸\^|\*‸\*/, 'there are no powers: write the number out'],
  [/"[^"]*\{[\w.]+ ‸[a-z]/, 'close the `{…}` in this string'],
  [/(^\s+\w+|[{,] ?\w+\??): [^{}]*‸;/, 'put a comma between the entries'],
  [/‸(&&|AND\b)/, 'write `and`'],
  [/‸(\|\||OR\b)/, 'write `or`'],
  [/‸!(?!=)|\bNOT ‸/, 'write `not`'],
  [/<‸>|!=‸=/, 'write `!=`'],
  [/‸=<|‸=>\s*\d/, 'write `<=` or `>=`'],
  [/‸(exists|is (not )?(null|nil|None|set|defined|empty))\b/, 'test for a value with `has(PATH)`'],
  [/\b(has|previous|changed|count) ‸[\w.]/, 'put a function’s argument in parentheses'],
  [/‸(startsWith|endsWith|overlaps)\b/, 'this is a function: write `NAME(A, B)`'],
  [/‸(within|inside)\b/, 'write `in`'],
  [/^(?!\s*field ).*‸\|(?!\|)/, 'there are no pipes: write `function(value)`, or `value ?? fallback`'],
  [/‸\$\{?\w/, 'write the name without `$`'],
  [/‸\?\./, 'write a plain dot, and test the whole path with `has(…)`'],
  [/‸(is|eq|ne|equals)\b|==‸=/, 'compare with `==` or `!=`'],
  [/‸(contains|includes|has)\b/, 'write `ITEM in LIST`, or for texts, `includes(TEXT, PART)`'],
  [/‸(matches|=~|like\b)/, "write `matches(TEXT, 'PATTERN')`"],
  [/[\s(]‸\/\d+\b/, 'a prefix length is a plain number: write it without the slash'],
  [/‸between\b/, 'write `in LOW..HIGH`'],
  [/\b(all|any|filter|map|sum|count|exists)\(.*‸[=-]>/, 'a loop is written `all(item in list: condition)`'],
  [/‸([=-]>|implies\b)/, 'write `not A or B`, or put the first part in `when`'],
  [/‸[<>]/, 'join two comparisons with `and`'],
  [/\bin (\([^()]*|"[^"]*"|\d+)‸,/, 'a list is written in square brackets'],
  [/\bif\b.*\bthen\b(?!.*\belse\b).*‸\s*$/, 'every `if` needs an `else`; to make a rule conditional, give it `when`'],
  [/"[^"]*\{\{[^"]*‸/, 'put a value in a string with single braces: "{…}"'],

  [/^\s*‸(deny|assert|validate|check|rule|error|ensure)\b/, 'write `require NAME: CONDITION`, with what must be true'],
  [/^\s*‸(immutable|readonly|frozen|lock)\b/, 'write `freeze PATH because "…"`'],
  [/^\s*‸warning\b/, 'write `warn NAME: CONDITION`'],
  [/^\s*‸(const|var)\b/, 'write `let NAME = VALUE`'],
  [/^\s*‸(for|foreach)\b/, 'write `each ITEM in PATH { … }`'],
  [/^\s*‸(import|use|using|extends)\b/, 'nothing is imported: write `RULESET.NAME`, or `include` a mixin'],
  [/^\s*‸(func|function|fn)\b/, 'write `def NAME(a: TYPE) = VALUE`'],
  [/^\s*‸\w+ *=(?!=)/, 'to name a value, write `let NAME = VALUE`'],
  [
    /(^\s*|^\s*(freeze|disruptive|deploy) \S+ )‸(if|unless|only|where)\b/,
    'to make a statement conditional, put `when CONDITION` after it',
  ],
  [/\b(message|help|because|when|on|at)\s*‸[:=]/, 'write the value right after the word, with no `:` or `=`'],
  [/\b(message|help|because|deploy|patch|image \w+ =) [^"']*‸[^"']*$/, 'put the text in double quotes'],
  [/^\s*‸at\b/, 'write the header in this order: `ruleset NAME for RESOURCE at PATH when CONDITION`'],
  [/^\s*(freeze|mutable|disruptive) .*‸,/, 'write one statement for each field'],
  [/\b(all|any|filter|map|sum|count)\([\w.]+‸[:|]/, 'name the item too, as in `all(item in list: condition)`'],
  [/\bmap<\w+‸,/, 'keys are always strings, so give only the type of the values: `map<TYPE>`'],
  [/^\s*‸(severity|level)\b/, '`require` gives an error, and `warn` a warning'],
  [
    /^\s*‸(description|reason|msg|why|hint|fix|advice|remediation|suggestion)\b/,
    'write `message`, `because` or `help`',
  ],
  [/^\s*let \w+‸:/, 'a `let` takes its type from its value: write `let NAME = VALUE`'],
  [/^\s*field [^:]*‸\?|^\s*field .*‸optional/, 'remove it: a field is optional unless `required` follows its type'],
  [/\[\*?‸(\]|\*)/, 'reach the items of a list with `each ITEM in PATH { … }`, or `all(item in list: …)`'],
  [/^\s*field .*(‸=|\bdefault ‸|‸default)/, 'give the default a statement of its own: `default PATH = VALUE`'],
  [/^\s*field .*‸(immutable|frozen|readonly)\b/, 'add a statement of its own: `freeze PATH because "…"`'],
  [/^\s*field .*: \w*‸\[|\b(list|map) ?‸([([]|of\b)/, 'write `list<TYPE>` or `map<TYPE>`'],
  [/\benum\(\w[\w.]*‸,|\benum ?‸[[{]|^\s*field .*(: ‸"|‸\|)/, 'write `enum("A", "B")`, with each value in quotes'],

  [/^\s+\w+ ‸=(?!=)/, 'write `NAME: VALUE`, with a colon'],
  [/‸=(?!=)/, 'compare with `==`; give a field its value with `default PATH = …` or `carry PATH else …`'],
  [/‸\?(?!\?)/, 'write `if … then … else …`, or `??` for a fallback'],
  [/‸;/, 'statements need no `;`'],
  [/‸\/[/*]/, 'comments start with `#`'],
  [/‸\.\d/, 'numbers are whole, and an address goes in quotes'],
  [/‸-[A-Za-z]/, 'a name has no dashes: write it in camelCase'],
  [/‸'/, 'close the string on the same line'],
  [/^\s*warn \w*‸\.[\w.]+\s*(because\b|$)/, 'to warn when a field changes, write `disruptive PATH because "…"`'],
  [/^\s*require \w*‸\.[\w.]+\s*$/, 'to demand a field, write `require NAME: has(PATH)`'],
  [/^\s*(require|warn) [^:]*‸/, 'give the rule a name and a colon first: `require NAME: CONDITION`'],
  [/^\s*guard [^:]*‸/, 'write `guard NAME on PATH: CONDITION`'],

  // For any other error before a statement's expression, the advice is the statement's correct form.
  [/^\s*ruleset (?!.*\bwhen\b.*‸)/, 'write `ruleset NAME for RESOURCE`, with no quotes, colon or braces'],
  [/^\s*resource /, 'write `resource NAME { PROPERTY: VALUE, … }`'],
  [/^\s*field /, 'write `field PATH: TYPE`, with no commas; `required` follows the type'],
  [
    /^\s*(freeze|disruptive) (?!.*\b(when|because)\b.*‸)/,
    'write only the field’s path, with no name or quotes, and then `because "…"`',
  ],
  [/^\s*image [^=]*‸/, 'write `image VARIABLE_NAME = "REFERENCE"`'],
  [/^\s*mutable /, 'write `mutable PATH`'],
  [/^\s*each /, 'write `each ITEM in PATH { … }`'],
  [/^\s*default [^=]*‸/, 'write `default PATH = VALUE`'],
  [/^\s*carry (?!.*\belse\b.*‸)/, 'write `carry PATH else VALUE`'],
  [/^\s*def [^=]*‸/, 'write `def NAME(a: TYPE) = VALUE`; its result takes no type'],
  [/^\s*include /, 'write `include MIXIN(name: VALUE, …)`, with no quotes around the mixin'],
];

/** This much of a line, on each side of a place, is looked at. */
const REACH = 100;

function lineAround(text: string, offset: number): [before: string, after: string] {
  const [before, after] = [text.slice(Math.max(0, offset - REACH), offset), text.slice(offset, offset + REACH)];
  return [before.slice(before.lastIndexOf('\n') + 1), after.split('\n')[0]!];
}

/** If the field's name that ends here goes on with a dash or a slash, it is one key that needs quotes. */
export function adviceOnKey(text: string, offset: number): string | undefined {
  const [before, after] = lineAround(text, offset);
  // The key of a label or an annotation can hold dots too.
  const start = (/\b(?:labels|annotations)\.([\w.]+)$/.exec(before) ?? /\.(\w+)$/.exec(before))?.[1];
  const rest = (start?.includes('.') ? /^[\w./-]*/ : /^[-/][A-Za-z][\w./-]*/).exec(after)?.[0];
  if (!start || !rest) return undefined;
  return `write \`["${start}${rest}"]\` in place of \`.${start}${rest}\`: a key with such signs needs quotes`;
}

export function adviceOnHabit(text: string, offset: number): string | undefined {
  const marked = lineAround(text, offset).join('‸');
  return adviceOnKey(text, offset) ?? HABITS.find(([sign]) => sign.test(marked))?.[1];
}
