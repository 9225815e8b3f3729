//! The pictures of `screenshot` calls, as files in `screenshots/` beside the store.

use tapline_model::catalog::Trait;
use tapline_model::{Run, StepResult, Store};

use crate::files::{file_stem, folder_of};
use crate::{Host, HostError, write_file};

impl Host {
    /// Writes those of `run` that have no file yet.
    pub(crate) async fn export_screenshots(&self, run: &Run) -> Result<(), HostError> {
        if !run.step_results.iter().any(|result| self.took_screenshot(result)) {
            return Ok(());
        }
        let folder = folder_of(self.store_path()).join("screenshots");
        let stem = file_stem(&run.id);
        for evidence in self.store()?.get_evidence(&run.id).await? {
            let result = run.step_results.get(evidence.sequence);
            let path = folder.join(format!("{stem}-{}.png", evidence.sequence));
            if let Some(png) = evidence.screenshot
                && result.is_some_and(|result| self.took_screenshot(result))
                && !path.exists()
            {
                write_file(&path, &png)?;
                self.remark(&format!("saved {}", path.display()));
            }
        }
        Ok(())
    }

    fn took_screenshot(&self, result: &StepResult) -> bool {
        result.calls.iter().any(|made| {
            let spec = self.options.catalog.find(&made.call.tool);
            made.success && spec.is_some_and(|spec| spec.has(Trait::TakesPicture))
        })
    }
}
