/** Reads an object with code that names each field, which is far quicker than a loop over names. */
import type { Field, ObjectType, Type } from '../../language/types.js';
import type { JsonObject } from '../../values/json.js';
import type { ObjectReader } from '../read-object.js';
import { isBlank, type Reading } from '../reading.js';
import { js, lines, literal, MOST_NAMED, Routine, type Code } from './code.js';

/** A value that passes its type's test here is its own copy. */
const AS_IT_IS: Partial<Record<Type['kind'], Code>> = {
  bool: js`typeof value === 'boolean'`,
  int: js`Number.isSafeInteger(value)`,
  string: js`typeof value === 'string'`,
};

/** Whatever is unusual is left to `reader`. */
export function compileReader(
  { fields }: ObjectType,
  reader: ObjectReader,
): (object: JsonObject, reading: Reading) => JsonObject {
  const code = new Routine();
  const isOrdinary = ({ name }: Field) => fields.length <= MOST_NAMED && !(name in Object.prototype);
  const ordinary = fields.filter(isOrdinary);
  const cases = ordinary.map(
    ({ name, type }, number) => js`case ${number}:
      if (!(${AS_IT_IS[type.kind] ?? js`false`})) {
        reading.path.push(${literal(name)});
        value = ${code.use(reader.entries.get(name)!.read)}(value, reading);
        reading.path.pop();
      }
      if (value !== undefined) copy[${literal(name)}] = value;
      break;`,
  );
  const lacks = (field: Field) => (isOrdinary(field) ? js`copy[${literal(field.name)}] === undefined` : js`true`);
  const mayLack = fields
    .filter(({ optional }) => !optional)
    .reduce((any, field) => js`${any} || ${lacks(field)}`, js`false`);
  const numbers = new Map(ordinary.map(({ name }, number) => [name, number]));
  return code.finish(
    [js`object`, js`reading`],
    js`const copy = {}, problemsBefore = reading.problems.length;
      for (const key in object) {
        let value = object[key];
        if (!Object.prototype.hasOwnProperty.call(object, key) || ${code.use(isBlank)}(value)) continue;
        switch (${code.use(numbers)}.get(key)) {
          ${lines(cases)}
          default: ${code.use(reader)}.readKey(key, object, copy, reading);
        }
      }
      if (${mayLack}) ${code.use(reader)}.noteMissing(copy, reading, problemsBefore);
      return copy;`,
  );
}
