// What C++ calls, through Realm::call. Each takes its arguments as one array.

/** @type {RowLoop} */
let loop;

function installLibrary() {
  installRhinoLibrary();
  installRunZone();
  host.evaluate(`(${replaceSplit})()`, 'runtime', false);
  Object.assign(scope, packages, {Packages: packages, $$runtime: scriptSupport});
}

/** @type {Record<string, (values: any) => unknown>} */
const entries = {
  describe,
  nativeFor,
  addTab: ([role, name, source]) => tabs.push({role, script: new Script(name, source)}),
  refuseJava: () => refuseJava(liveScripts()),
  checkSyntax: () => Object.values(Role).forEach(role => scriptFor(role).checkSyntax()),
  prepare([compatible, emptyIsNull, capacity, copy]) {
    installLibrary();
    loop = new RowLoop(compatible, emptyIsNull, capacity, copy);
  },
  addResult: ([variable, index]) => loop.results.set(index, variable),
  hasIndependentRows: () => hasIndependentRows(loop.mentioned.map(({field}) => field.name), [...loop.results.values()]),
  process: ([rows, before]) => loop.process(rows, before),
  finish: () => loop.finish(),
  evaluateEntry([success, rowCount, ...counts]) {
    installLibrary();
    return evaluateEntry(success, rowCount, counts);
  },
};
