#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "samovar/job.h"
#include "samovar/testing.h"
#include "support/scratch.h"

namespace samovar::test {
namespace {

using Rows = std::vector<Row>;
using testing::HasSubstr;

std::string tab(const std::string& source, int role = 0, const std::string& name = "main") {
  return fmt::format(
      "<jsScript><jsScript_type>{}</jsScript_type><jsScript_name>{}</jsScript_name>"
      "<jsScript_script><![CDATA[{}]]></jsScript_script></jsScript>",
      role, name, source);
}

/// `results` are the variables that become fields, as "id Integer, name String".
std::string options(const std::string& tabs, const std::string& results = {}, bool compatible = false) {
  std::string fields;
  for (const ValueMeta& field : results.empty() ? RowMeta() : *layout_of(results)) {
    fields += fmt::format("<field><name>{}</name><type>{}</type></field>", field.name, type_name(field.type));
  }
  return fmt::format("<compatible>{}</compatible><jsScripts>{}</jsScripts><fields>{}</fields>", compatible ? "Y" : "N",
                     tabs, fields);
}

Batch one_row() { return batch_of("org String", {{"a"}}); }

TestFlow& scripted(TestFlow& flow, const std::string& xml, const Batch& input = one_row()) {
  return flow.source("in", input).step("script", "ScriptValueMod", xml).hop("in", "script");
}

Rows result_of(const std::string& xml, const Batch& input = one_row(), const EngineOptions& engine = {}) {
  TestFlow flow(engine);
  EXPECT_TRUE(scripted(flow, xml, input).run().success) << flow.log();
  return flow.rows("script");
}

/// The script's variable `r`, as text.
std::string text_of(const std::string& source, const EngineOptions& engine = {}) {
  const Rows rows = result_of(options(tab(source), "r String"), one_row(), engine);
  return rows.empty() ? "no row" : rows[0].back().text();
}

Error failure_of(const std::string& xml, const Batch& input = one_row()) {
  TestFlow flow;
  return scripted(flow, xml, input).run().error.value_or(Error(ErrorKind::Failure, "it succeeded"));
}

TEST(Script, AnErrorGivesItsLine) {
  const auto cause = [](const std::string& tabs) { return failure_of(options(tabs)).cause(); };
  EXPECT_THAT(cause(tab("var a;\nmissing();")), HasSubstr("line 2 of 'main': ReferenceError"));
  EXPECT_THAT(cause(tab("/*\n*/\nthrow 'no'")), HasSubstr("line 3 of 'main': no"));
  EXPECT_THAT(cause(tab("\n\nif (")), HasSubstr("line 3 of 'main': SyntaxError"));
  EXPECT_THAT(cause(tab("\nstr2date('x', 'yyyy')")), HasSubstr("line 2 of 'main': 'x' is not a date"));
  EXPECT_THAT(cause(tab("f()") + tab("function f() {\nsubstr('a', 5)}", 1, "my start")),
              HasSubstr("line 2 of 'my start'"));
  EXPECT_THAT(cause(tab("function f() { return 1 + f(); } f()")), HasSubstr("RangeError"));
  EXPECT_THAT(failure_of(options(tab("var n = 'x'"), "n Number")).cause(), HasSubstr("field 'n' needs a Number"));
  EXPECT_THAT(failure_of(options(tab("1"), "n Number")).cause(), HasSubstr("no variable 'n'"));
}

TEST(Script, WhatNeedsAJvmIsRefusedBeforeAnyRow) {
  const std::pair<const char*, const char*> cases[] = {
      {"if (false) new java.net.URL('x')", "java.net.URL"},
      {"Packages.org.jsoup.Jsoup.parse(org)", "org.jsoup.Jsoup.parse"},
      {"java.lang.System.exit(0)", "java.lang.System.exit"},
      {"var x = <a>it's</a>;", "E4X"},
      {"new XML(org)", "E4X"},
      {"org..item", "E4X"},
      {"_step_.getRow()", "_step_.getRow"},
      {"sendMail(1, 2, 3, 4, 5)", "sendMail"},
  };
  for (const auto& [source, construct] : cases) {
    const Error error = failure_of(options(tab(source)), batch_of("org String", {}));
    EXPECT_EQ(error.kind(), ErrorKind::Unsupported) << source;
    EXPECT_THAT(error.cause(), testing::AllOf(HasSubstr(construct), HasSubstr("plugin")));
  }
  TestFlow flow;
  flow.step("java", "UserDefinedJavaClass");
  EXPECT_FALSE(flow.run().success);
  EXPECT_THAT(flow.log(), HasSubstr("plugin"));
}

TEST(Script, AJobIsRefusedBeforeItStarts) {
  Engine engine;
  Job job(engine, JobMeta::from_string(R"(<job><name>j</name><entries>
      <entry><name>START</name><type>SPECIAL</type><start>Y</start></entry>
      <entry><name>js</name><type>EVAL</type><script>new java.net.URL('x')</script></entry></entries>
      <hops><hop><from>START</from><to>js</to><enabled>Y</enabled><unconditional>Y</unconditional></hop></hops></job>)"));
  EXPECT_THAT([&] { job.start(); }, testing::ThrowsMessage<Error>(HasSubstr("java.net.URL")));
}

TEST(Script, LookAlikesOfJavaAndE4xRun) {
  const std::string source = R"(var n = 4, com = {a: {B: 1}}; // java.net.URL
      var r = org.toUpperCase() + 'new java.net.URL <a/>'.length + /<a>'/.test('') + (n++ < 5) + 1..toFixed() +
              (n / 5 < 2 / 1) + com.a.B; if (n) /"/.test(r);)";
  EXPECT_EQ(result_of(options(tab(source) + tab("new java.net.URL()", -1, "unused"), "r String")),
            (Rows{{"a", "A21falsetrue1true1"}}));
}

TEST(Script, RhinosDialectRuns) {
  EXPECT_EQ(text_of("var r = ''; for each (var v in {a: 1, b: 2}) for each (w in [v, (3)]) r += w;"), "1323");
  EXPECT_EQ(text_of("'use strict'; var v = 1; function f() { var v = 2; } f(); const c = 3; r = v + c + this.v"), "5");
  EXPECT_EQ(text_of("/(\\d+)-(\\d+)/.test('07-5'); r = parseInt(RegExp.$1) + ltrim(' ') + RegExp.$2"), "75");
  EXPECT_EQ(text_of("String.prototype.replaceAll = null; var Date, String; r = replace(org, 'a', 'b')"), "b");
}

TEST(Script, RhinosNamesAndTextsHold) {
  EXPECT_EQ(text_of("var r = r(org); function r(text) { return text + 1 }"), "a1");
  EXPECT_EQ(result_of(options(tab("var export = class ? class + 1 : {class: 2}.class"), "export Integer"),
                      batch_of("class Integer", {{4}, {Value()}})),
            (Rows{{4, 5}, {Value(), 2}}));
  EngineOptions engine;
  engine.variables.set("user.timezone", "UTC");
  EXPECT_EQ(
      text_of("var d = new Date(2024, 0, 2, 15, 4); r = [d, d.toLocaleString(), 1234.5.toLocaleString()].join('|')",
              engine),
      "Tue Jan 02 2024 15:04:00 GMT-0000 (UTC)|January 2, 2024 3:04:00 PM UTC|1234.5");
}

TEST(Script, HelpersFailWhereKettlesDo) {
  const Batch input = batch_of("n Number, none String", {{1.5, Value()}});
  for (const auto& [source, cause] :
       {std::pair("trunc(n)", "bare field"), {"isEmpty(none)", "cannot take null"}, {"upper([][0])", "undefined"}}) {
    EXPECT_THAT(failure_of(options(tab(source)), input).cause(), HasSubstr(cause));
  }
}

TEST(Script, ValuesOfCompatibilityModeCompute) {
  const Batch input = batch_of("d Date, s String", {{Value::of_date(1'709'993'106'000), "12"}});
  const std::string source = R"(var n = s.Clone(); n.setType(5);
      var r = d.Clone().trunc().dat2str('HH:mm').getString() + n.isInteger() + n.Clone().greater(n).bool_not() + n;)";
  EXPECT_EQ(result_of(options(tab(source), "r String", true), input).at(0).back(), Value("00:00truetrue 12"));
}

TEST(Script, NativeFunctionsTakeAnyText) {
  // The longest does not fit the mailbox.
  EXPECT_EQ(text_of(R"(var r = '';
      for each (var size in [0, 1, 2040, 2047, 2048, 5000]) {
        var text = fillString('é', 2 * size) + '<\0';
        r += Number(replace(text, '[<]', '>') == text.replace('<', '>') && escapeSQL(new String(text)) == text);
      })"),
            "111111");
}

TEST(Script, DaysThatAreRememberedAgreeWithTheCalendar) {
  EngineOptions engine;
  engine.variables.set("user.timezone", "America/Sao_Paulo");
  // Its clocks changed at midnight on 2017-10-15 and 2018-02-18.
  EXPECT_EQ(text_of(R"js(var r = '', c = java.util.Calendar.getInstance();
      for each (var start in [1507856400000, 1518742800000]) for (var t = start; t < start + 4e8; t += 18e5) {
        var d = new java.util.Date(t);
        for each (var mask in ['yyyy-MM-dd E', 'dd HH:mm']) if (date2str(d, mask) != date2str(d, mask, 'en')) r += t;
        c.setTime(d);
        if (getDayNumber(d, 'y') != c.get(6)) r += t;
        c.add(5, 2);
        if (!dateAdd(d, 'd', 2).equals(c.getTime())) r += t;
      })js",
                    engine),
            "");
}

TEST(Script, SparingAWrapperChangesNoResult) {
  const Batch input = batch_of("s String, t String, n Integer", {{"", "", 0}, {"1", "1", 1}});
  for (const std::string use : {"!n * 1",
                                "typeof s + 1",
                                "s == t",
                                "s == t == null",
                                "1 + n === 1",
                                "n ? 1 : 2",
                                "s || 1",
                                "s === ''",
                                "n == 0",
                                "s.length + n",
                                "trim(s) < t",
                                "decode(s, '1', 2, 3)",
                                "(function (trim) { trim = Boolean; return trim(s); })()",
                                "eval('typeof n')",
                                "0; var a = n == null ? 1 : n; r = !a",
                                "0; var a = s, b = a; r = b == t",
                                "0; var a = n\n var b = a\n r = typeof b",
                                "(function () { var a = 1\n return a ? n : 2 })() === 0",
                                "0; var a; r = (a = n) === 0",
                                "({k: n}).k === 0",
                                "Math.abs(n) + (n <= s)"}) {
    // A script that names `this` always gets wrappers.
    EXPECT_EQ(result_of(options(tab("r = " + use), "r String"), input),
              result_of(options(tab("this.r = " + use), "r String"), input))
        << use;
  }
}

TEST(Script, SplitAgreesWithTheEngines) {
  EXPECT_EQ(text_of(R"js(var r = '';
      for each (var text in ['', ',', 'a,,b,', ',,,', 'é,😀']) for each (var by in [',', ',,', 'x']) {
        var parts = text.split(by);
        if (!(parts instanceof Array) || JSON.stringify(parts) != JSON.stringify(text.split(by, 99))) r += text + by;
      })js"),
            "");
}

TEST(Script, JavaClassesCompute) {
  EXPECT_EQ(text_of("var B = java.math.BigDecimal; r = new B(2.675).setScale(2, B.ROUND_HALF_UP) + ' ' + "
                    "new B('2.675').setScale(2, java.math.RoundingMode.HALF_UP).multiply(new B(3))"),
            "2.67 8.04");
  EXPECT_EQ(text_of("r = Packages.org.apache.commons.codec.digest.DigestUtils.md5Hex(org)"),
            "0cc175b9c0f1b6a831c399e269772661");
  EXPECT_EQ(text_of("var c = new java.util.GregorianCalendar(2023, 0, 31); c.set(2, 1); c.set(5, 5);"
                    "c.set(java.util.Calendar.DAY_OF_WEEK, 3); r = date2str(c.getTime(), 'yyyy-MM-dd')"),
            "2023-02-07");
  EXPECT_EQ(text_of(R"(var bytes = function (text) { return new java.lang.String(text).getBytes('UTF-8') };
      var mac = javax.crypto.Mac.getInstance('HmacSHA1');
      mac.init(new javax.crypto.spec.SecretKeySpec(bytes('Jefe'), 'HmacSHA1'));
      mac.doFinal(bytes('first'));
      var hex = new Packages.org.apache.commons.codec.binary.Hex();
      var digits = hex.encode(mac.doFinal(bytes('what do ya want for nothing?')));
      r = new java.lang.String(digits, 'UTF-8'))"),
            "effcdf6ae5eb2fa2d27416d5f184df9c259a7c79");  // RFC 2202
  EXPECT_EQ(
      text_of("var e = java.net.URLEncoder.encode('é +~', 'UTF-8'); r = e + java.net.URLDecoder.decode(e, 'UTF-8')"
              " + java.text.Normalizer.normalize('é', java.text.Normalizer.Form.NFD).length()"),
      "%C3%A9+%2B%7Eé +~2");
  EXPECT_EQ(text_of("var m = new java.util.HashMap(), s = new java.util.HashSet(); m.put(org, 1); s.add(org);"
                    "r = [m.put('a', 2), m.get(org), m.get('b') === null, s.add('a'), s.add(1), s.size()].join()"),
            "1,2,true,false,true,2");
  EXPECT_EQ(text_of("var E = Packages.org.pentaho.di.core.encryption.Encr, e = E.encryptPassword('password');"
                    "r = e + E.decryptPassword(e) + E.decryptPasswordOptionallyEncrypted('Encrypted ' + e)"),
            "2be98afc86aa7f2e4bb18bd63c99dbddepasswordpassword");
  EXPECT_EQ(text_of("var c = new java.util.GregorianCalendar(2021, 0, 3), iso = c.clone(); iso.setFirstDayOfWeek(2);"
                    "iso.setMinimalDaysInFirstWeek(4); r = iso.clone().get(java.util.Calendar.WEEK_OF_YEAR)"),
            "53");
  EXPECT_EQ(text_of("r = execProcess('echo a  b;c')"), "a b;c");
}

TEST(Script, AFileStreamWrites) {
  const Scratch scratch;
  EXPECT_EQ(text_of(fmt::format(R"(var path = '{}';
      appendToFile(path, 'old');
      var out = new java.io.BufferedOutputStream(new java.io.FileOutputStream(new java.io.File(path)));
      out.write(new java.lang.String('abc').getBytes(), 1, 2); out.write(33); out.close();
      r = loadFileContent(path))",
                                scratch.path("out.bin"))),
            "bc!");
}

TEST(Script, FireToDbReturnsRows) {
  TestFlow flow;
  flow.info("</info><connection><name>db</name><type>SQLITE</type><database>:memory:</database></connection><info>");
  const std::string source = R"js(var t = fireToDB('db', "select 7, 'x' union all select null, 'y'");
                                  var r = [t.length, t[0][0] * 2, t[1][0] === null, t[1][1]].join())js";
  ASSERT_TRUE(scripted(flow, options(tab(source), "r String")).run().success) << flow.log();
  EXPECT_EQ(flow.rows("script"), (Rows{{"a", "2,14,true,y"}}));
}

TEST(Script, DatesFollowTheRunsZone) {
  EngineOptions engine;
  engine.variables.set("user.timezone", "Asia/Kolkata");
  EXPECT_EQ(text_of("var d = new Date(2024, 0, 2); d.setHours(1); r = d.toISOString() + d.getDate() + "
                    "date2str(new Date('2024/01/02 03:00'), ' HH:mm')",
                    engine),
            "2024-01-01T19:30:00.000Z2 03:00");
}

TEST(Script, AnIntegerBeyondADoubleFailsOnlyIfItIsRead) {
  const Value big = std::int64_t{9'007'199'254'740'993};
  const Batch input = batch_of("id Integer", {{big}});
  for (const char* source : {"r = id", "r = '' + id", "r = id.toFixed()", "r = row[0] * 1"}) {
    EXPECT_THAT(failure_of(options(tab(source), "r Integer"), input).cause(), HasSubstr("beyond 2^53")) << source;
  }
  EXPECT_THAT(failure_of(options(tab("id.getInteger()"), "", true), input).cause(), HasSubstr("beyond 2^53"));
  EXPECT_EQ(result_of(options(tab("var valid = '9007199254740993'"), "valid Integer"), input), (Rows{{big, big}}));
}

TEST(Script, CopiedRowsLoseNothingAtAnyBatchSize) {
  const Row row{std::int64_t{INT64_MIN},
                *Decimal::parse("0.12345678901234567890123"),
                Timestamp{-5, 123'456'789},
                Value::of_bytes(Type::Binary, std::string("\0\xff", 2)),
                std::string("é\0😀", 7),
                0.1,
                false};
  const Batch input = batch_of("a Integer, b BigNumber, c Timestamp, d Binary, e String, f Number, g Boolean",
                               {row, Row(row.size()), row});
  const std::string tabs = tab("var kept = createRowCopy(7); putRow(kept)") + tab("putRow(kept)", 2, "end");
  for (const std::size_t batch_rows : {1, 2, 100}) {
    EXPECT_EQ(result_of(options(tabs), input, {.batch_rows = batch_rows}),
              (Rows{row, row, Row(row.size()), Row(row.size()), row, row, row}));
  }
}

TEST(Script, ChangesToTheRowArrayGoOut) {
  const Batch input = batch_of("a String, d Date", {{"x", Value::of_date(1)}});
  EXPECT_EQ(result_of(options(tab("row[0] = 'y'; var c = createRowCopy(2); putRow(c); c[1].setTime(2); c[0] = null;"
                                  "putRow(c); row[1] = null")),
                      input),
            (Rows{{"y", Value::of_date(1)}, {Value(), Value::of_date(2)}, {"y", Value()}}));
}

TEST(Script, ARejectedRowLeavesNothingInTheOthers) {
  TestFlow flow;
  scripted(flow, options(tab("var s = 'x' + v, n = v"), "s String, n Integer"),
           batch_of("v String", {{"1"}, {"bad"}, {"3"}}));
  ASSERT_TRUE(flow.step("errors", "Dummy").error_hop("script", "errors").run().success) << flow.log();
  EXPECT_EQ(flow.rows("script"), (Rows{{"1", "x1", 1}, {"3", "x3", 3}}));
  EXPECT_EQ(flow.rows("errors"), (Rows{{"bad"}}));
}

/// Enough rows for several realms to share them, in batches of two.
Batch many_rows() {
  Rows rows;
  for (int n = 0; n < 300; ++n) rows.push_back({n, n % 7 == 0 ? Value() : Value(n % 3 == 0 ? "é" : "x")});
  return batch_of("n Integer, s String", rows);
}

/// The rows, and whether the step found them independent.
std::pair<Rows, bool> shared_result_of(const std::string& tabs) {
  TestFlow flow({.batch_rows = 2, .log_level = LogLevel::Detailed});
  EXPECT_TRUE(scripted(flow, options(tabs, "r String"), many_rows()).run().success) << flow.log();
  return {flow.rows("script"), flow.log().find("each row on its own") != std::string::npos};
}

TEST(Script, SharingRowsAmongRealmsChangesNoResult) {
  for (const std::string source : {
           "var o = {}, list = [1]; o.a = n; list[list[0]] = s; r = o.a + list[1]",
           "var r = s + n; if (n % 2) r += 1; else { var t = 2\n r += t }",
           "trans_Status = n % 5 ? CONTINUE_TRANSFORMATION : SKIP_TRANSFORMATION; r = f(n); function f(x) { return -x "
           "}",
           "var r, i; if (s == null) r = Math.PI\n else r = upper(s)\n for (i = 0; i < 2; i++) r += Math.abs(i)",
           "r = ''; for (var k in {a: 1}) r += k; switch (+n) { case 1: r = [s].map(function (x) { var y; return x + y "
           "}) }",
       }) {
    // A step with an end script keeps to one realm.
    EXPECT_EQ(shared_result_of(tab(source)), std::pair(shared_result_of(tab(source) + tab("0", 2, "end")).first, true))
        << source;
  }
}

TEST(Script, AScriptThatCanSeeAnEarlierRowKeepsToOneRealm) {
  for (const std::string source : {
           "var r; if (n % 7 == 0) r = n",
           "if (n % 7 == 0) var t = n; else var u = 1; r = t",
           "var t; r = t = (t || 0) + 1",
           "var r = typeof t; if (n > 40) t = 1",
           "for (var i = 0; i < 1 - n % 7; ++i) t = n; r = t",
           "for (var t in n % 7 ? {} : {a: 1}); r = t",
           "n % 7 || (t = n); r = t",
           "switch (n % 7) { case 0: t = n; case 1: r = t; break; default: r = t }",
           "try { s.length; t = n } catch (e) {} r = typeof t == 'undefined' ? 0 : t",
           "function f() { return t } var t; r = f(); t = n",
           "Math.abs.sum = (Math.abs.sum || 0) + n; r = Math.abs.sum",
           "var m = Math; r = m.sum = (m.sum || 0) + n",
           "var m = ''.trim; r = m.sum = (m.sum || 0) + n",
           "var o = {}; r = o.toString['sum'] = (o.toString.sum || 0) + n",
           "r = RegExp.$1; /(.+)/.test(n)",
           "r = 1; if (n == 61) trans_Status = SKIP_TRANSFORMATION; else if (n % 9 == 0) trans_Status = 0",
           "r = getProcessCount('w')",
       }) {
    EXPECT_FALSE(shared_result_of(tab(source)).second) << source;
  }
}

TEST(Script, AFailureAmongRealmsEndsTheStepAtItsRow) {
  TestFlow flow({.batch_rows = 2});
  // The failing row is slow, so that the endless ones begin before it ends.
  const char* source = "if (n == 281) { for (var i = 0; i < 3e7; i++); throw 'no' } while (n > 281);";
  scripted(flow, options(tab(source)), many_rows());
  EXPECT_THAT(flow.run().error.value().cause(), HasSubstr("line 1 of 'main': no"));
  EXPECT_EQ(flow.rows("script").size(), 281);
}

TEST(Script, AnEndlessScriptStops) {
  for (const char* source : {"for (;;);", "for (;;) try { upper(org); getVariable(org, 1) } catch (e) {}",
                             "for (;;) try { java.lang.Thread.sleep(1e9) } catch (e) {}"}) {
    TestFlow flow;
    scripted(flow, options(tab(source))).trans().start();
    EXPECT_FALSE(flow.trans().wait_for(std::chrono::milliseconds(300)));
    flow.trans().stop();
    EXPECT_TRUE(flow.trans().wait().stopped) << source;
  }
}

}
}
