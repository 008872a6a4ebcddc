<!-- Two groups of 30 cross at right angles. -->
<Simulation delta_time="0.1" end_time="45">
  <World type="Infinite"/>
  <Policies file="policies/PowerLaw.xml"/>
  <Agents>
    <Agent pref_speed="1.47" remove_at_goal="true"><pos x="-5.11" y="-2.3"/><goal x="12" y="-2.3"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.45" remove_at_goal="true"><pos x="-4.91" y="-1.21"/><goal x="12" y="-1.21"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.31" remove_at_goal="true"><pos x="-4.86" y="0.05"/><goal x="12" y="0.05"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.2" remove_at_goal="true"><pos x="-4.99" y="0.99"/><goal x="12" y="0.99"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.36" remove_at_goal="true"><pos x="-4.86" y="2.24"/><goal x="12" y="2.24"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.46" remove_at_goal="true"><pos x="-5.97" y="-2.22"/><goal x="12" y="-2.22"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.28" remove_at_goal="true"><pos x="-6" y="-1.19"/><goal x="12" y="-1.19"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.38" remove_at_goal="true"><pos x="-6.16" y="-0.08"/><goal x="12" y="-0.08"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.24" remove_at_goal="true"><pos x="-6.17" y="1.08"/><goal x="12" y="1.08"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.34" remove_at_goal="true"><pos x="-5.98" y="2.16"/><goal x="12" y="2.16"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.33" remove_at_goal="true"><pos x="-7.17" y="-2.08"/><goal x="12" y="-2.08"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.36" remove_at_goal="true"><pos x="-7.07" y="-1.1"/><goal x="12" y="-1.1"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.33" remove_at_goal="true"><pos x="-7.19" y="-0.14"/><goal x="12" y="-0.14"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.44" remove_at_goal="true"><pos x="-7.3" y="0.95"/><goal x="12" y="0.95"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.42" remove_at_goal="true"><pos x="-7.3" y="2.19"/><goal x="12" y="2.19"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.36" remove_at_goal="true"><pos x="-8.28" y="-2.25"/><goal x="12" y="-2.25"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.23" remove_at_goal="true"><pos x="-8.28" y="-1.01"/><goal x="12" y="-1.01"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.28" remove_at_goal="true"><pos x="-8.28" y="-0.08"/><goal x="12" y="-0.08"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.37" remove_at_goal="true"><pos x="-8.22" y="1.1"/><goal x="12" y="1.1"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.33" remove_at_goal="true"><pos x="-8.22" y="2.32"/><goal x="12" y="2.32"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.35" remove_at_goal="true"><pos x="-9.37" y="-2.2"/><goal x="12" y="-2.2"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.36" remove_at_goal="true"><pos x="-9.34" y="-1.11"/><goal x="12" y="-1.11"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.41" remove_at_goal="true"><pos x="-9.41" y="0.13"/><goal x="12" y="0.13"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.28" remove_at_goal="true"><pos x="-9.29" y="1.23"/><goal x="12" y="1.23"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.45" remove_at_goal="true"><pos x="-9.38" y="2.33"/><goal x="12" y="2.33"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.33" remove_at_goal="true"><pos x="-10.61" y="-2.31"/><goal x="12" y="-2.31"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.22" remove_at_goal="true"><pos x="-10.63" y="-1.18"/><goal x="12" y="-1.18"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.47" remove_at_goal="true"><pos x="-10.45" y="0.09"/><goal x="12" y="0.09"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.4" remove_at_goal="true"><pos x="-10.6" y="1.16"/><goal x="12" y="1.16"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.49" remove_at_goal="true"><pos x="-10.61" y="2.31"/><goal x="12" y="2.31"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.32" remove_at_goal="true"><pos x="-2.06" y="-5.08"/><goal x="-2.06" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.45" remove_at_goal="true"><pos x="-0.95" y="-5"/><goal x="-0.95" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.35" remove_at_goal="true"><pos x="-0.02" y="-5.1"/><goal x="-0.02" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.3" remove_at_goal="true"><pos x="1.01" y="-5.05"/><goal x="1.01" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.37" remove_at_goal="true"><pos x="2.06" y="-4.93"/><goal x="2.06" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.3" remove_at_goal="true"><pos x="-2.34" y="-6.12"/><goal x="-2.34" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.22" remove_at_goal="true"><pos x="-1.1" y="-6.06"/><goal x="-1.1" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.49" remove_at_goal="true"><pos x="0.09" y="-5.95"/><goal x="0.09" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.21" remove_at_goal="true"><pos x="1.03" y="-6.22"/><goal x="1.03" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.24" remove_at_goal="true"><pos x="2.13" y="-6.02"/><goal x="2.13" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.45" remove_at_goal="true"><pos x="-2.08" y="-7.22"/><goal x="-2.08" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.48" remove_at_goal="true"><pos x="-1.21" y="-7.27"/><goal x="-1.21" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.23" remove_at_goal="true"><pos x="0.06" y="-7.18"/><goal x="0.06" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.33" remove_at_goal="true"><pos x="1.16" y="-7.33"/><goal x="1.16" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.39" remove_at_goal="true"><pos x="2.33" y="-7.33"/><goal x="2.33" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.46" remove_at_goal="true"><pos x="-2.32" y="-8.21"/><goal x="-2.32" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.34" remove_at_goal="true"><pos x="-0.99" y="-8.43"/><goal x="-0.99" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.48" remove_at_goal="true"><pos x="0.02" y="-8.35"/><goal x="0.02" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.36" remove_at_goal="true"><pos x="0.99" y="-8.37"/><goal x="0.99" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.25" remove_at_goal="true"><pos x="2.08" y="-8.38"/><goal x="2.08" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.29" remove_at_goal="true"><pos x="-2.29" y="-9.53"/><goal x="-2.29" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.29" remove_at_goal="true"><pos x="-1.02" y="-9.46"/><goal x="-1.02" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.3" remove_at_goal="true"><pos x="-0.1" y="-9.4"/><goal x="-0.1" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.2" remove_at_goal="true"><pos x="1.03" y="-9.54"/><goal x="1.03" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.26" remove_at_goal="true"><pos x="2.22" y="-9.33"/><goal x="2.22" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.23" remove_at_goal="true"><pos x="-2.07" y="-10.51"/><goal x="-2.07" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.35" remove_at_goal="true"><pos x="-1.12" y="-10.4"/><goal x="-1.12" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.35" remove_at_goal="true"><pos x="-0.03" y="-10.4"/><goal x="-0.03" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.3" remove_at_goal="true"><pos x="1.24" y="-10.44"/><goal x="1.24" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.39" remove_at_goal="true"><pos x="2.26" y="-10.4"/><goal x="2.26" y="12"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
  </Agents>
</Simulation>
