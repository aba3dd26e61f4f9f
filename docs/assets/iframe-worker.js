// Search runs in a Worker, which browsers refuse to a page opened from disk. A hidden frame
// stands in. The theme looks for this file's name, and without it loads one from the network.
if (location.protocol === "file:") {
  window.Worker = class {
    constructor(address) {
      this.frame = document.createElement("iframe");
      this.frame.style.display = "none";
      this.frame.srcdoc = `<script src="${address}"></script>`;
      this.scope = new Promise((resolve) => {
        this.frame.onload = () => {
          const scope = this.frame.contentWindow;
          scope.postMessage = (data) => this.onmessage?.({ data: structuredClone(data) });
          resolve(scope);
        };
      });
      document.body.append(this.frame);
    }

    postMessage(data) {
      this.scope.then((scope) => scope.onmessage({ data: structuredClone(data) }));
    }

    terminate() {
      this.frame.remove();
    }
  };
}
