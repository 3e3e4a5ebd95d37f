//! Asks the real engine for the values and types of many expressions at once. No provider is involved.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value as Json;

use crate::value::{Field, Type, Value};

#[derive(Debug)]
pub enum Answer {
    Fails,
    /// The value, and its `jsonencode`, which has every digit and the order of each set.
    Gives(Value, String),
    /// It succeeds, with a value that a state file cannot hold: infinite, or unknown to the engine too.
    Unprintable,
}

pub struct Engine(PathBuf);

impl Engine {
    /// `tofu` on the `PATH`, or the program that `TFMOD_DIFFERENTIAL_ENGINE` names.
    pub fn find() -> Option<Self> {
        let name = std::env::var("TFMOD_DIFFERENTIAL_ENGINE").unwrap_or_else(|_| "tofu".to_owned());
        let path = std::env::var_os("PATH").unwrap_or_default();
        let found = std::env::split_paths(&path).map(|folder| folder.join(&name)).find(|program| program.is_file());
        if found.is_none() {
            assert!(std::env::var_os("CI").is_none(), "{name} is required, and not on the PATH");
            // Not `eprintln`, which the test harness would swallow.
            _ = std::io::Write::write_all(
                &mut std::io::stderr(),
                format!("skipped: {name} is not on the PATH\n").as_bytes(),
            );
        }
        found.map(Self)
    }

    pub fn evaluate(&self, expressions: &[String]) -> Vec<Answer> {
        let folder = tempfile::tempdir().unwrap();
        write(folder.path(), "main.tf", &answers_output(expressions));
        self.apply(folder.path())
    }

    /// Passes each value to a module's variable of that type. `try` cannot catch a refusal here, so
    /// `validate` lists the refused ones first, and the others are then applied.
    pub fn convert(&self, cases: &[(String, String)]) -> Vec<Answer> {
        let folder = tempfile::tempdir().unwrap();
        let lay_out = |refused: &[usize]| {
            let (mut call, mut variables) = ("module \"inner\" {\n".to_owned(), String::new());
            let mut reads = vec!["[][0]".to_owned(); cases.len()];
            for (index, (ty, value)) in cases.iter().enumerate().filter(|(index, _)| !refused.contains(index)) {
                _ = writeln!(call, "v{index} = {value}");
                _ = writeln!(variables, "variable \"v{index}\" {{ type = {ty} }}");
                reads[index] = format!("var.v{index}");
            }
            call += "source = \"./inner\"\n}\noutput \"answers\" { value = module.inner.answers }\n";
            write(folder.path(), "main.tf", &call);
            write(&folder.path().join("inner"), "main.tf", &(variables + &answers_output(&reads)));
        };
        lay_out(&[]);
        self.succeed(folder.path(), &["get"]);
        let validation = self.run(folder.path(), &["validate", "-json"]);
        // A few conversions crash the engine, which is a failure too. Halving the batch finds them.
        if String::from_utf8_lossy(&validation.stderr).contains("CRASH") {
            let halves = cases.chunks(cases.len().div_ceil(2)).flat_map(|half| self.convert(half));
            return if cases.len() == 1 { vec![Answer::Fails] } else { halves.collect() };
        }
        let report: Json = serde_json::from_slice(&validation.stdout).unwrap();
        let errors = report["diagnostics"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
        let case_of = |error: &Json| {
            let name = error["detail"].as_str().and_then(|detail| detail.split_once("module.inner.var.v"));
            name.and_then(|(_, rest)| rest.split(' ').next()?.parse().ok()).unwrap_or_else(|| panic!("{error}"))
        };
        lay_out(&errors.map(case_of).collect::<Vec<_>>());
        self.apply(folder.path())
    }

    fn apply(&self, folder: &Path) -> Vec<Answer> {
        self.succeed(folder, &["apply", "-auto-approve", "-input=false"]);
        let state: Json = serde_json::from_slice(&std::fs::read(folder.join("terraform.tfstate")).unwrap()).unwrap();
        let output = &state["outputs"]["answers"];
        let types = output["type"][1].as_array().unwrap();
        let answer = |(answer, ty): (&Json, &Json)| match answer[1].as_str() {
            Some(encoded) => Answer::Gives(read_value(&answer[0], &read_type(&ty[1][0])), encoded.to_owned()),
            None if answer == "fails" => Answer::Fails,
            None => Answer::Unprintable,
        };
        output["value"].as_array().unwrap().iter().zip(types).map(answer).collect()
    }

    fn succeed(&self, folder: &Path, args: &[&str]) {
        let output = self.run(folder, args);
        assert!(output.status.success(), "{args:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    }

    fn run(&self, folder: &Path, args: &[&str]) -> Output {
        write(folder, "empty.tfrc", "");
        let mut command = Command::new(&self.0);
        command.args(args).arg("-no-color").current_dir(folder);
        command.env("CHECKPOINT_DISABLE", "1").env("TF_CLI_CONFIG_FILE", folder.join("empty.tfrc")).output().unwrap()
    }
}

fn write(folder: &Path, name: &str, text: &str) {
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(folder.join(name), text).unwrap();
}

/// The state file records an output's exact type beside its value.
fn answers_output(expressions: &[String]) -> String {
    let answer = |text: &String| {
        format!("try([for it in [{text}] : try([it, jsonencode(it)], \"unprintable\")][0], \"fails\"),\n")
    };
    format!("output \"answers\" {{\nvalue = [\n{}]\n}}\n", expressions.iter().map(answer).collect::<String>())
}

fn read_type(ty: &Json) -> Type {
    match ty.as_str().or(ty[0].as_str()).unwrap() {
        "dynamic" => Type::Any,
        "bool" => Type::Bool,
        "number" => Type::Number,
        "string" => Type::String,
        "list" => Type::list(read_type(&ty[1])),
        "set" => Type::set(read_type(&ty[1])),
        "map" => Type::map(read_type(&ty[1])),
        "tuple" => Type::Tuple(ty[1].as_array().unwrap().iter().map(read_type).collect()),
        _ => Type::object(
            ty[1].as_object().unwrap().iter().map(|(name, ty)| Field::new(name.into(), read_type(ty))).collect(),
        ),
    }
}

fn read_value(json: &Json, ty: &Type) -> Value {
    let elements = |element: &Type| json.as_array().unwrap().iter().map(|item| read_value(item, element)).collect();
    match ty {
        _ if json.is_null() => Value::null(ty.clone()),
        Type::Bool => Value::bool(json.as_bool().unwrap()),
        Type::Number => Value::number(json.as_f64().unwrap()),
        Type::String => Value::string(json.as_str().unwrap()),
        Type::List(element) => Value::list((**element).clone(), elements(element)),
        Type::Set(element) => Value::set((**element).clone(), elements(element)),
        Type::Tuple(types) => {
            Value::tuple(types.iter().enumerate().map(|(at, ty)| read_value(&json[at], ty)).collect())
        }
        Type::Map(element) => {
            let entries = json.as_object().unwrap().iter().map(|(key, item)| (key.into(), read_value(item, element)));
            Value::map((**element).clone(), entries.collect())
        }
        Type::Object(fields) => Value::object(
            fields.iter().map(|field| (field.name.clone(), read_value(&json[&*field.name], &field.ty))).collect(),
        ),
        _ => panic!("{json} is no {ty}"),
    }
}
