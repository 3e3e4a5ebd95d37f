//! `migrate --verify plan` with both real providers, and a mock of one AWS service on loopback.
//!
//! `TFMOD_TEST_PROVIDERS` names a directory with a conda prefix for each version of the aws provider, as `.ci/run` makes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::{env, thread};

use serde_json::json;

use crate::support::{Ran, TFMOD, Tree, has};

const MAIN: &str = r#"terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 5.0" }
  }
}

provider "aws" {
  region                      = "us-east-1"
  access_key                  = "mock"
  secret_key                  = "mock"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}

resource "aws_servicequotas_template" "functions" {
  region       = "eu-west-1"
  service_code = "lambda"
  quota_code   = "L-1"
  value        = 80
}
"#;

/// Version 6 fills `aws_region` only as it reads the object, and a change to it forces a replacement.
#[test]
fn a_renamed_argument_that_the_state_lacks_is_no_replacement() {
    let Some(providers) = providers().filter(|_| has("terraform")) else { return };
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().flatten().for_each(|stream| _ = answer(&stream)));

    let tree = Tree::new(&[("main.tf", MAIN)]);
    let run = |program: &str, version: &str, args: &[&str]| {
        let plugins = format!("-plugin-dir='{}'", providers.join(version).join("plugins").display());
        let mut command = tree.command(program);
        command.env("TF_CLI_ARGS_init", plugins).env("TF_CLI_CONFIG_FILE", "/dev/null").env("CHECKPOINT_DISABLE", "1");
        Ran::of(command.env("AWS_ENDPOINT_URL", &endpoint).env("AWS_EC2_METADATA_DISABLED", "true").args(args))
    };
    run("terraform", "5.100.0", &["init", "-input=false"]).exits(0);
    run("terraform", "5.100.0", &["apply", "-input=false", "-auto-approve"]).exits(0);
    let state = tree.read("terraform.tfstate");

    run(TFMOD, "6.46.0", &["migrate", "aws@6", "--verify", "plan", "--engine", "terraform"]).exits(0);
    assert!(tree.read("main.tf").contains("aws_region   = \"eu-west-1\""));
    assert_eq!(tree.read("terraform.tfstate"), state);

    run("terraform", "6.46.0", &["init", "-input=false", "-upgrade"]).exits(0);
    run("terraform", "6.46.0", &["plan", "-no-color", "-refresh=false"]).exits(0).says("must be replaced");
}

fn providers() -> Option<PathBuf> {
    let providers = env::var_os("TFMOD_TEST_PROVIDERS").map(PathBuf::from);
    assert!(providers.is_some() || env::var_os("CI").is_none(), "`TFMOD_TEST_PROVIDERS` is needed under CI");
    if providers.is_none() {
        _ = writeln!(io::stderr(), "skipped a test: `TFMOD_TEST_PROVIDERS` is not set");
    }
    providers
}

/// One body suits the calls that put, get and list the template's one request.
fn answer(mut stream: &TcpStream) -> io::Result<()> {
    let mut request = BufReader::new(stream);
    let mut length = 0;
    for line in (&mut request).lines().map_while(Result::ok).take_while(|line| !line.is_empty()) {
        if let Some(given) = line.to_lowercase().strip_prefix("content-length:") {
            length = given.trim().parse().unwrap_or(0);
        }
    }
    io::copy(&mut request.take(length), &mut io::sink())?;
    let quota = json!({
        "AwsRegion": "eu-west-1", "ServiceCode": "lambda", "QuotaCode": "L-1", "DesiredValue": 80,
        "GlobalQuota": false, "QuotaName": "Storage", "ServiceName": "Lambda", "Unit": "None",
    });
    let body = json!({
        "ServiceQuotaIncreaseRequestInTemplate": quota,
        "ServiceQuotaIncreaseRequestInTemplateList": [quota],
    });
    let body = body.to_string();
    write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
}
