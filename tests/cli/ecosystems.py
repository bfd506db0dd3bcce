"""A small real project for each test runner outside Python, JavaScript, Go and Rust.

Each has a suite in four states. A suite is a list of tests, and each project spells them its way.
"""

from typing import NamedTuple

SUITES = {
    "pass": ("adds",),
    "fail": ("adds", "carries", "breaks", "later"),
    "skipped": ("later",),
    "empty": (),
}


class Ecosystem(NamedTuple):
    needs: tuple[str, ...]  # programs, or the absolute paths of libraries
    files: dict[str, str]
    suite_file: str
    frame: str  # that file, with `TESTS` where its tests go
    tests: dict[str, str]
    frames_no_test: bool = True  # if not, the empty suite has no file
    skipped_elsewhere: int = 0  # the tests of its other modules

    def project(self, state):
        tests = "\n".join(self.tests[name] for name in SUITES[state])
        if not (tests or self.frames_no_test):
            return self.files | {self.suite_file: None}
        return self.files | {self.suite_file: self.frame.replace("TESTS", tests)}


_JAVA = {
    "suite_file": "src/test/java/shop/CartTest.java",
    "frame": "package shop;\nimport org.junit.*;\n\npublic class CartTest {\nTESTS\n}\n",
    "tests": {
        "adds": "@Test public void adds() { Assert.assertEquals(2, 1 + 1); }",
        "carries": "@Test public void carries() { Assert.assertEquals(10, 5 + 4); }",
        "breaks": '@Test public void breaks() { throw new IllegalStateException("no tax"); }',
        "later": "@Ignore @Test public void later() {}",
    },
}
# Debian's offline repository, and the versions of the plugins that it holds.
_REPOSITORY = "/usr/share/maven-repo"
_PLUGINS = {"resources": "3.3.0", "compiler": "3.10.1", "surefire": "2.22.3"}
_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>cart</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source>
<maven.compiler.target>8</maven.compiler.target>
<project.build.sourceEncoding>UTF-8</project.build.sourceEncoding></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId>
<version>4.x</version></dependency></dependencies>
<build><plugins>PLUGINS</plugins></build></project>
""".replace(
    "PLUGINS",
    "".join(
        f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
        for name, version in _PLUGINS.items()
    ),
)
_PARENT_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>shop</artifactId><version>1</version><packaging>pom</packaging>
<modules><module>api</module><module>cart</module></modules></project>
"""
_BUILD_GRADLE = """apply plugin: 'java'
dependencies {
    testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar')
}
"""
# NuGet may be out of reach, so the project is its own test framework, on the SDK's own VSTest.
_CSPROJ = """<Project Sdk="Microsoft.NET.Sdk">
<PropertyGroup><TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
<IsTestProject>true</IsTestProject><AssemblyName>Shop.TestAdapter</AssemblyName>
<ImplicitUsings>enable</ImplicitUsings><NuGetAudit>false</NuGetAudit>
<GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles></PropertyGroup>
<ItemGroup><Reference Include="$(MSBuildExtensionsPath)testhost.dll" />
<Reference Include="$(MSBuildExtensionsPath)Microsoft*.TestPlatform.*.dll" />
</ItemGroup></Project>
"""
_ADAPTER = """using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

[FileExtension(".dll"), DefaultExecutorUri(Id), ExtensionUri(Id)]
public class Adapter : ITestDiscoverer, ITestExecutor {
  const string Id = "executor://shop";
  public void Cancel() {}
  public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext context,
    IMessageLogger logger, ITestCaseDiscoverySink sink) {}
  public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle to) {}
  public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle to) {
    foreach (var method in typeof(Shop.CartTests).GetMethods().Where(each => each.IsStatic)) {
      var test = new TestCase($"Shop.CartTests.{method.Name}", new Uri(Id), sources.First());
      var result = new TestResult(test) { Duration = TimeSpan.FromMilliseconds(3) };
      try {
        result.Outcome = method.Invoke(null, null) as TestOutcome? ?? TestOutcome.Passed;
      } catch (Exception error) {
        result.Outcome = TestOutcome.Failed;
        result.ErrorMessage = error.InnerException.Message;
        result.ErrorStackTrace = error.InnerException.StackTrace;
      }
      to.RecordResult(result);
    }
  }
}
"""

_MAVEN = Ecosystem(
    (
        *("mvn", "javac", f"{_REPOSITORY}/junit/junit/4.x"),
        *(
            f"{_REPOSITORY}/org/apache/maven/plugins/maven-{name}-plugin/{version}"
            for name, version in _PLUGINS.items()
        ),
    ),
    {
        "pom.xml": _POM,
        ".mvn/maven.config": f"--offline\n-Dmaven.repo.local={_REPOSITORY}\n",
        ".gitignore": "target/\n",
    },
    **_JAVA,
)

ECOSYSTEMS = {
    "maven": _MAVEN,
    "maven-modules": _MAVEN._replace(
        files=_MAVEN.files
        | {
            "pom.xml": _PARENT_POM,
            "cart/pom.xml": _POM,
            "api/pom.xml": _POM.replace(">cart<", ">api<"),
            f"api/{_MAVEN.suite_file}": _MAVEN.project("skipped")[_MAVEN.suite_file],
        },
        suite_file=f"cart/{_MAVEN.suite_file}",
        skipped_elsewhere=1,
    ),
    "gradle": Ecosystem(
        ("gradle", "/usr/share/java/junit4.jar", "/usr/share/java/hamcrest.jar"),
        {
            "build.gradle": _BUILD_GRADLE,
            "gradle.properties": "org.gradle.daemon=false\n",
            ".gitignore": "build/\n.gradle/\n",
        },
        **_JAVA,
        frames_no_test=False,  # Gradle 9 fails on a class with no test
    ),
    "dotnet": Ecosystem(
        ("dotnet",),
        {
            "Shop.Tests.csproj": _CSPROJ,
            "Adapter.cs": _ADAPTER,
            "nuget.config": "<configuration><packageSources><clear/></packageSources>"
            "</configuration>",
            ".gitignore": "bin/\nobj/\n",
        },
        "CartTests.cs",
        "using Microsoft.VisualStudio.TestPlatform.ObjectModel;\nnamespace Shop;\n\n"
        "public class CartTests {\nTESTS\n}\n",
        {
            "adds": "public static void Adds() {}",
            "carries": r'public static void Carries() => throw new("Expected: 10\nActual: 9");',
            "breaks": 'public static void Breaks() => throw new("no tax");',
            "later": "public static TestOutcome Later() => TestOutcome.Skipped;",
        },
    ),
    "rspec": Ecosystem(
        ("rspec",),
        {".rspec": ""},
        "spec/cart_spec.rb",
        'RSpec.describe "Cart" do\nTESTS\nend\n',
        {
            "adds": 'it("adds") { expect(1 + 1).to eq(2) }',
            "carries": 'it("carries") { expect(5 + 4).to eq(10) }',
            "breaks": 'it("breaks") { raise "no tax" }',
            "later": 'xit("later") {}',
        },
    ),
    "minitest": Ecosystem(
        ("rake",),
        {
            "Rakefile": 'require "rake/testtask"\n'
            'Rake::TestTask.new { |task| task.pattern = "test/**/*_test.rb" }\n'
        },
        "test/cart_test.rb",
        'require "minitest/autorun"\n\nclass CartTest < Minitest::Test\nTESTS\nend\n',
        {
            "adds": "def test_adds() assert_equal 2, 1 + 1 end",
            "carries": "def test_carries() assert_equal 10, 5 + 4 end",
            "breaks": 'def test_breaks() raise "no tax" end',
            "later": "def test_later() skip end",
        },
    ),
    "phpunit": Ecosystem(
        ("phpunit",),
        {
            "phpunit.xml": '<phpunit><testsuites><testsuite name="all"><directory>tests</directory>'
            "</testsuite></testsuites></phpunit>\n",
            ".gitignore": ".phpunit.*\n",
        },
        "tests/CartTest.php",
        "<?php\nnamespace Shop;\n\n"
        "class CartTest extends \\PHPUnit\\Framework\\TestCase {\nTESTS\n}\n",
        {
            "adds": "function testAdds() { $this->assertSame(2, 1 + 1); }",
            "carries": "function testCarries() { $this->assertSame(10, 5 + 4); }",
            "breaks": 'function testBreaks() { throw new \\RuntimeException("no tax"); }',
            "later": "function testLater() { $this->markTestSkipped(); }",
        },
    ),
    "mix": Ecosystem(
        ("mix",),
        {
            "mix.exs": "defmodule Shop.MixProject do\n  use Mix.Project\n"
            '  def project, do: [app: :shop, version: "1.0.0"]\nend\n',
            "test/test_helper.exs": "ExUnit.start()\n",
            ".gitignore": "_build/\n",
        },
        "test/cart_test.exs",
        "defmodule Shop.CartTest do\nuse ExUnit.Case\nTESTS\nend\n",
        {
            "adds": 'test "adds", do: assert(1 + 1 == 2)',
            "carries": 'test "carries", do: assert(5 + 4 == 10)',
            "breaks": 'test "breaks", do: raise("no tax")',
            "later": '@tag :skip\ntest "later", do: :ok',
        },
    ),
    "ctest": Ecosystem(
        ("cmake", "ctest", "cc"),
        {
            "cart.c": "#include <assert.h>\nint main(void) { assert(5 + 4 == 10); }\n",
            ".gitignore": "build/\n",
        },
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(shop C)\nenable_testing()\n"
        "add_executable(cart cart.c)\nTESTS\n",
        {
            "adds": "add_test(NAME adds COMMAND true)",
            "carries": "add_test(NAME carries COMMAND cart)",
            "breaks": "add_test(NAME breaks COMMAND false)",
            "later": "add_test(NAME later COMMAND false)\n"
            "set_tests_properties(later PROPERTIES SKIP_RETURN_CODE 1)",
        },
    ),
}
