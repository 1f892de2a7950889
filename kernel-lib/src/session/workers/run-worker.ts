import { serve } from "../../system/worker-port";
import { RunService } from "./run-service";

serve(new RunService());
