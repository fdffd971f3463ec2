//! The page's entry point. The same module runs in the window and in its worker.

fn main() {
    #[cfg(target_arch = "wasm32")]
    plansift::ui::start();
}
