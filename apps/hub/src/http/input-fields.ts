/** The fields of an input, in a few words each, read off its schema. */
import * as z from 'zod';

type Json = z.core.JSONSchema.JSONSchema;

export interface Field {
  name: string;
  type: string;
  isOptional: boolean;
  byDefault: string | undefined;
  /** From the schema's `describe`. */
  about: string | undefined;
}

/** One list for each form that the input can take. */
export function describeFields(schema: z.ZodType): Field[][] {
  const json = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return (json.anyOf ?? [json]).map(fieldsOf);
}

const asSchema = (each: Json | boolean | undefined): Json => (typeof each === 'object' ? each : {});

function fieldsOf({ properties = {}, required = [] }: Json): Field[] {
  return Object.entries(properties).map(([name, property]) => {
    const json = asSchema(property);
    const byDefault = JSON.stringify(json.default ?? null);
    return {
      name,
      type: typeOf(json),
      isOptional: !required.includes(name),
      byDefault: ['null', '""', '[]', 'false'].includes(byDefault)
        ? undefined
        : byDefault.replaceAll('"', '`'),
      about: json.description,
    };
  });
}

function typeOf(json: Json): string {
  const forms = json.anyOf?.filter(({ type }) => type !== 'null');
  if (forms) return forms.map(typeOf).join(' or ');
  if (json.title) return json.title;
  if (json.enum) return json.enum.map((choice) => `\`${choice}\``).join('/');
  if (json.prefixItems) return `\\[${json.prefixItems.map((item) => typeOf(asSchema(item))).join(', ')}]`;
  if (json.type === 'array') return `list of ${typeOf(asSchema([json.items].flat()[0]))}`;
  if (json.type !== 'object')
    return [json.type ?? 'JSON']
      .flat()
      .filter((type) => type !== 'null')
      .join(' or ');
  const fields = fieldsOf(json).map(
    ({ name, type, isOptional }) => `\`${name}${isOptional ? '?' : ''}\` ${type}`,
  );
  return fields.length > 0 ? `{ ${fields.join(', ')} }` : 'object';
}
