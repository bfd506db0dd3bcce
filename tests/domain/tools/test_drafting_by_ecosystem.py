"""Java, .NET, Ruby, PHP, Elixir, CMake and Swift: what `init` drafts, and what commands mean."""

import json

import pytest

from tests.domain.tools.drafting import checks, lines
from tests.domain.tools.test_recorded_output import counts, recorded

JAVA_TEST = {"src/test/java/CartTest.java": ""}
CMAKE = "project(shop)\ninclude(CTest)\n"
CTEST = "cmake --build build && ctest --test-dir build --output-on-failure"
PHPUNIT = {"phpunit.xml.dist": ""}
SOLUTION = 'Project("{1}") = "Checks", "src\\Checks\\Checks.csproj", "{2}"'
XUNIT = {"src/Checks/Checks.csproj": '<PackageReference Include="xunit" />'}


def composer(**sections):
    return {"composer.json": json.dumps(sections)}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"pom.xml": ""}, {"build": "mvn -B compile"}),
        ({"pom.xml": "<module>a</module>", "mvnw": ""}, {"tests": "./mvnw -B test"}),
        (
            {"pom.xml": "spotless-maven-plugin <!-- maven-pmd-plugin -->"} | JAVA_TEST,
            {"tests": "mvn -B test", "lint": "mvn -B spotless:check"},
        ),
        (
            {"pom.xml": "<profiles>maven-pmd-plugin</profiles>"} | JAVA_TEST,
            {"tests": "mvn -B test"},
        ),
        (
            {"build.gradle.kts": 'plugins {\n  id("com.diffplug.spotless")\n}', "gradlew": ""}
            | JAVA_TEST,
            {"tests": "./gradlew cleanTest test", "lint": "./gradlew spotlessCheck"},
        ),
        (
            {
                "build.gradle": "id 'com.diffplug.spotless' apply false",
                "settings.gradle": "include",
            },
            {"tests": "gradle cleanTest test"},
        ),
        (
            {"build.gradle.kts": 'kotlin("multiplatform")'},
            {"tests": "gradle cleanAllTests allTests"},
        ),
        ({"Shop.csproj": ""}, {"build": "dotnet build"}),
        ({"Shop.sln": SOLUTION} | XUNIT, {"tests": "dotnet test"}),
        (
            {"My Shop.sln": SOLUTION, "My Shop.Samples.sln": ""} | XUNIT,
            {"tests": "dotnet test 'My Shop.sln'"},
        ),
        (
            {"Shop.sln": SOLUTION, "a.csproj": ""}
            | {"global.json": '{"test": {"runner": "Microsoft.Testing.Platform"}}'}
            | XUNIT,
            {"tests": "dotnet test --solution Shop.sln"},
        ),
        (
            {"Gemfile": "", "spec/a/cart_spec.rb": "", ".rubocop.yml": ""},
            {"tests": "bundle exec rspec", "lint": "bundle exec rubocop"},
        ),
        ({"Rakefile": "Rake::TestTask.new do |t|"}, {"tests": "rake test"}),
        ({"Rakefile": "Rake::TestTask.new(:unit)"}, {"tests": "rake unit"}),
        ({"Rakefile": "task :deploy"}, {}),
        ({"Gemfile": "", "bin/rails": "", "test/a_test.rb": ""}, {"tests": "bin/rails test"}),
        (
            composer() | PHPUNIT | {"phpstan.neon": "", "pint.json": ""},
            {
                "tests": "vendor/bin/phpunit",
                "lint": "vendor/bin/pint --test",
                "types": "vendor/bin/phpstan analyse --no-progress",
            },
        ),
        (composer(config={"bin-dir": "tools/"}) | PHPUNIT, {"tests": "tools/phpunit"}),
        (
            composer(**{"require-dev": {"pestphp/pest": "3"}}) | PHPUNIT,
            {"tests": "vendor/bin/pest"},
        ),
        (
            composer(scripts={"test": ["@putenv A=1", "@unit"], "unit": "@php artisan test"}),
            {"tests": "composer test"},
        ),
        (
            composer(scripts={"test": ["@tidy", "phpunit"], "tidy": "php-cs-fixer fix"}) | PHPUNIT,
            {"tests": "vendor/bin/phpunit"},
        ),
        (
            {"mix.exs": "# {:credo, []}", "test/a_test.exs": "", ".formatter.exs": ""},
            {"tests": "mix test", "lint": "mix format --check-formatted"},
        ),
        ({"CMakeLists.txt": CMAKE}, {"tests": f"cmake -S . -B build && {CTEST}"}),
        (
            {"CMakeLists.txt": CMAKE + 'option(SHOP_CUDA_TEST "")\noption(SHOP_BUILD_TESTS "")'},
            {"tests": f"cmake -S . -B build -DSHOP_BUILD_TESTS=ON && {CTEST}"},
        ),
        ({"CMakeLists.txt": "project(shop)", "setup.py": ""}, {}),
        ({"Package.swift": '.testTarget(name: "A")'}, {"tests": "swift test"}),
    ],
)
def test_init_drafts(files, expected):
    assert lines(files) == expected


def test_gradle_is_counted_from_its_reports():
    assert checks({"build.gradle": ""} | JAVA_TEST)["tests"]["junit"].endswith("results/**/*.xml")


def test_cmake_may_write_a_build_folder_that_git_does_not_ignore():
    assert checks({"CMakeLists.txt": CMAKE})["tests"]["writes"] == ["/build/"]
    assert "writes" not in checks({"CMakeLists.txt": CMAKE, ".gitignore": "/out"})["tests"]


@pytest.mark.parametrize(
    "after",
    ["> Task :cart:test", "> Task :cart:test UP-TO-DATE", "> Task :integrationTest FROM-CACHE"],
)
def test_one_gradle_project_without_tests_says_nothing_of_the_others(after):
    assert counts(f"> Task :docs:test NO-SOURCE\n{after}\n".encode()) is None


@pytest.mark.parametrize(
    ("name", "cut_at"),
    [
        ("maven-pass", b"[INFO] Tests run"),
        ("dotnet-pass", b"Passed!"),
        ("minitest-pass", b"Finished"),
        ("phpunit-pass", b"OK ("),
        ("mix-1.19", b"Finished"),
        ("ctest-pass", b"100%"),
        ("swift-pass", b"Test Suite 'All tests' passed"),
    ],
)
def test_a_run_without_its_summary_is_unfinished(name, cut_at):
    assert not counts(recorded(name)).unfinished
    assert counts(recorded(name).partition(cut_at)[0]).unfinished


@pytest.mark.parametrize("name", ["maven-modules", "ctest-retry"])
def test_a_pass_on_a_retry_is_flaky(name):
    assert counts(recorded(name)).flaky == 1
