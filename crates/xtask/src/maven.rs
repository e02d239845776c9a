//! Java libraries and tools from Maven.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::run;

/// Fills `folder` with the jars of each group, artifact and version, and with all that those need.
/// A folder that exists is complete.
pub(crate) fn fetch(folder: &str, artifacts: &[[&str; 3]]) -> Result<()> {
    if Path::new(folder).exists() {
        return Ok(());
    }
    let dependency = |[group, artifact, version]: &[&str; 3]| {
        format!(
            "<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>\
             <version>{version}</version></dependency>"
        )
    };
    let dependencies: String = artifacts.iter().map(dependency).collect();
    let work = Path::new(folder).with_added_extension("fetching");
    fs::create_dir_all(&work)?;
    let project = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>wayseal</groupId>\
         <artifactId>jars</artifactId><version>0</version>\
         <dependencies>{dependencies}</dependencies></project>"
    );
    fs::write(work.join("pom.xml"), project)?;
    let copy = "-q -B dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory=jars";
    run(Command::new("mvn").args(copy.split(' ')).current_dir(&work))?;
    Ok(fs::rename(work.join("jars"), folder)?)
}
