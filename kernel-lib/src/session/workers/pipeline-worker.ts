import { serve } from "../../system/worker-port";
import { PipelineService } from "../pipeline-view/service";

serve(new PipelineService());
