// Usage: node validate_json.js SCHEMA FILE.  Fails, saying why, unless FILE fits SCHEMA.
const fs = require("fs");
const Ajv = require("ajv");

const [schema, file] = process.argv.slice(2).map((path) => JSON.parse(fs.readFileSync(path, "utf8")));
const ajv = new Ajv({ strict: false });
if (!ajv.validate(schema, file)) {
  throw new Error(ajv.errorsText());
}
